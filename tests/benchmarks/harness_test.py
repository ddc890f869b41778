"""Runs the benchmark harness and the checker's scorer on one row each. It judges no time."""

import importlib.util
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"
SKIPPED = 77

# Its output depends on the environment, so two runtimes can be made to disagree.
SUITE = """
import os
from pathlib import Path
from workload import Launch, i32, result

KERNELS = Path(__file__).parent

def compute_fill(cl):
    return Launch(cl, (64,), None, [i32(os.environ["FILL"]), result(64, i32)])
"""
KERNEL = "kernel void run(int value, global int* out) { out[get_global_id(0)] = value; }"


def run(script, *args):
    return subprocess.run(
        [sys.executable, "-B", BENCHMARKS / script, *args], capture_output=True, text=True, check=False
    )


def weft(name, setting):
    return f"{name}={os.environ['OCL_ICD_VENDORS']},{setting}"


class Harness(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_a_row_is_measured_and_charted(self):
        results = self.scratch / "results.json"
        runtimes = weft("wide", "WEFT_CHECK=0"), weft("narrow", "WEFT_WIDTH=1")
        done = run("bench.py", *runtimes, "--only", "mandelbrot", "--rounds", "1", "--shrink", "16", "--json", results)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertRegex(done.stdout, r"(?m)^compute_mandelbrot( +[\d.e+]+){3}$")
        self.assertIn(">compute_mandelbrot<", run("chart.py", results).stdout)

    def test_a_different_result_fails_its_row(self):
        (self.scratch / "suite.py").write_text(SUITE)
        (self.scratch / "compute_fill.cl").write_text(KERNEL)
        runtimes = weft("wrong", "FILL=1"), weft("right", "FILL=2")
        done = run("bench.py", *runtimes, "--suite", self.scratch / "suite.py", "--only", "fill", "--rounds", "1")
        self.assertEqual(done.returncode, 1)
        self.assertIn("compute_fill: wrong and right give different results", done.stderr)

    def test_each_suite_has_a_workload_for_each_kernel(self):
        sys.path.insert(0, str(BENCHMARKS))
        bench = importlib.import_module("bench")
        suites = list(BENCHMARKS.glob("suites/*.py"))
        self.assertTrue(suites)
        for suite in suites:
            kernels = [kernel.stem for kernel in suite.with_suffix("").glob("*.cl")]
            self.assertCountEqual(bench.workload_names(suite), kernels)

    def test_a_fault_is_scored(self):
        done = run("faults/score.py", "--tool", "weft", "oob-stencil-halo")
        self.assertIn("found 1/1 at the right line, 0 false alarms", done.stdout, done.stderr)


if __name__ == "__main__":
    if not importlib.util.find_spec("pyopencl"):
        print("The benchmarks need python3-pyopencl.")
        sys.exit(SKIPPED)
    unittest.main()
