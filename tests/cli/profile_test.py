"""weft profile."""

import json
import signal
import subprocess
import unittest
from pathlib import Path

from support import APPLICATION, HERE, KERNELS, SYSTEM_PYTHON, CommandTest, line_of, sample, system_python_has


class Profile(CommandTest):
    def spans(self, category: str) -> list[dict]:
        events = json.loads((self.folder / "weft-trace.json").read_text())["traceEvents"]
        return [event for event in events if event.get("cat") == category]

    def test_reports_each_kernel_and_its_gathers(self) -> None:
        scenes = sample("sum", "views", "sum2")
        # The second run takes the code, and the lines, from the cache; the profile may not take a plain run's entries.
        plain = self.weft("run", "--width", "4", *scenes, WEFT_CACHE="cache").stdout
        for _ in range(2):
            result = self.weft("profile", "--width", "4", *scenes, WEFT_CACHE="cache")
            self.assertEqual(result.stdout, plain)
            self.assertRegex(result.stderr, r"\nsum +2( +[\d.]+ ms){3} +4\n")
            self.assertRegex(result.stderr, r"\nviews +1 ")
            self.assertIn(f"at:\n  input.cl:{line_of('lookUp')}  gather  return square(table[index]);", result.stderr)
            self.assertEqual(result.stderr.count("input.cl"), 1)

    def test_writes_a_span_for_each_step(self) -> None:
        self.weft("profile", *sample("sum", "shift"))
        self.assertEqual([len(self.spans(category)) for category in ("build", "compile")], [1, 2])
        first, second = self.spans("launch")
        self.assertEqual((first["name"], first["ph"], first["args"]["local_size"]), ("sum", "X", [16]))
        self.assertEqual(second["args"]["global_size"], [4, 3])
        self.assertLess(first["ts"], first["ts"] + first["dur"])
        self.assertLess(first["ts"] + first["dur"], second["ts"])

    @unittest.skipUnless(system_python_has("pyopencl"), "it needs PyOpenCL")
    def test_counts_what_nsight_compute_counts(self) -> None:
        script, recording = HERE.parents[1] / "benchmarks/gpu/costs.py", HERE / "samples/h200-costs.json"
        result = subprocess.run([SYSTEM_PYTHON, "-B", script, "compare", self.command, recording], text=True,
                                env=self.environment(PYOPENCL_NO_CACHE="1"), capture_output=True, check=False)
        rows = result.stdout.splitlines()[1:]
        self.assertEqual(len(rows), 10, result.stderr)
        self.assertEqual([row.split()[0] for row in rows if "(" in row], ["interleaved_sum"])
        self.assertRegex(result.stderr, r"\.cl:\d+ +100% +2048 +4\.0 +2048 +31\.0  for ")

    def test_covers_child_processes_and_a_crash(self) -> None:
        script = '"$0" "$1" sum; cd /; ulimit -c 0; exec "$0" "$1" sum abort'
        result = self.weft("profile", "sh", "-c", script, APPLICATION, KERNELS, status=-signal.SIGABRT)
        self.assertRegex(result.stderr, r"\nsum +2 ")
        self.assertEqual(len({span["pid"] for span in self.spans("launch")}), 2)

    def test_quotes_a_scatter_in_a_header_as_text(self) -> None:
        header = self.folder / "store.h"
        header.write_bytes(b'void put(global int* o, int i) {\r\n  o[i] = i; // "\\ \x1b[31m \xff\r\n}')
        kernel = "kernel void k(global int* o, local int* l, constant int* c) { put(o, c[get_global_id(0)]); }"
        source = self.write("k.cl", '#include "store.h"\n' + kernel)
        text = self.weft("profile", "--width", "4", *sample("k:16,16,4,64", source=source)).stderr
        self.assertIn('store.h:2  scatter  o[i] = i; // "\\ ?[31m \ufffd\n', text)
        self.assertEqual(self.spans("compile")[0]["args"]["remarks"][0]["line"], 2)

    def test_ranks_lines_and_gathers_by_their_time(self) -> None:
        body = """int i = get_global_id(0), sum = c[(int)(i * 0.3f) * 2 + i];
            for (int turn = 0; turn < 500000; ++turn)
              sum = c[sum * sum & 1023] + turn / (sum | 1);
            if (sum == -1) *o = 1;"""
        text = self.weft("profile", "--width", "4", *self.small_kernel(body, "64,64,4,4096")).stderr
        self.assertRegex(text, r"k by line, from \d+ samples:\n +\d+% +[\d.]+ ms  k\.cl:4 ")
        self.assertRegex(text, r"at:\n +\d+%  k\.cl:4  gather .*\n +\d+%  k\.cl:2  gather ")

    def test_has_copies_and_fills(self) -> None:
        text = self.weft("profile", *sample("sum", "views")).stderr
        self.assertRegex(text, r"\nFill +2 +[\d.]+ ms +10\n")
        self.assertIn("Read", [span["name"] for span in self.spans("copy")])

    def test_tells_perf_where_the_kernels_are(self) -> None:
        script = 'echo $$; exec "$0" "$1" sum'
        process = self.weft("run", "sh", "-c", script, APPLICATION, KERNELS, WEFT_PERF_MAP="1").stdout.split()[0]
        perf_map = Path(f"/tmp/perf-{process}.map")
        self.addCleanup(perf_map.unlink)
        self.assertRegex(perf_map.read_text(), r"(?m)^0x\w+ 0x\w+ sum$")

    def test_says_when_nothing_ran(self) -> None:
        self.assertIn("No kernel was launched", self.weft("profile", "true").stderr)
        self.assertEqual(self.spans("launch"), [])


if __name__ == "__main__":
    unittest.main()
