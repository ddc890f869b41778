"""The harness must notice each kind of fault, and shrink it. The faults are planted on this side of Weft."""
import contextlib
import io
import os
import re
import signal
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

import compare
from case import Case
from generator import generate
from render import render
from worker import Failure, Worker, choices_in, width_in

BUILD = Path(os.environ["BUILD_FOLDER"])


class Miscompiler(Worker):
    """Stands for a compiler that takes mul_hi for another function."""

    def run(self, case):
        self.build("#define mul_hi hadd\n" + case.source)
        return super().run(case)


class Crasher(Worker):
    def run(self, case):
        if "switch" in case.source:
            self.process.send_signal(signal.SIGKILL)
        return super().run(case)


def source_of(seed):
    return render(generate(seed)).source


def with_body(body):
    result = {"kind": "buffer", "bytes": 64, "contents": "words", "placement": "page-end"}
    return Case("k", f"kernel void k(volatile global uint* result) {{ {body} }}", [16], [], [], {"result": result})


class HarnessTest(unittest.TestCase):
    def setUp(self):
        self.harness = compare.Harness(BUILD)
        self.addCleanup(self.harness.close)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.host = next(worker for worker in self.harness.weights if worker.name == "host/default")

    def plant(self, kind):
        faulty = kind("faulty", self.host.executable, self.host.environment)
        self.addCleanup(faulty.stop)
        self.harness.weights = {faulty: 1, self.host: 1}

    def command(self, *arguments):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            agreed = compare.run(self.harness, compare.parse_arguments([*arguments, "--out", str(self.folder)]))
        return agreed, output.getvalue()

    def test_a_wrong_result_is_caught_shrunk_and_replayed(self):
        seed = next(seed for seed in range(10000) if len(source := source_of(seed)) > 2000
                    and re.search(r"^  v\d \+= .*mul_hi", source, re.MULTILINE))
        self.plant(Miscompiler)
        agreed, output = self.command("--seeds", str(seed))
        self.assertFalse(agreed)
        self.assertIn(f"Seed {seed}, faulty: mismatch", output)

        saved = self.folder / f"k{seed}.cl"
        self.assertIn("// As the reference: host/default", saved.read_text())
        small = Case.from_text(saved.read_text()).source
        self.assertEqual(small.count("mul_hi"), 1)
        self.assertLess(len(small), 600, small)
        self.assertFalse(self.command("--replay", str(saved))[0])
        self.harness.weights = {self.host: 1}
        self.assertTrue(self.command("--replay", str(saved))[0])

    def test_the_run_goes_on_after_a_crash(self):
        seed = next(seed for seed in range(1000) if "switch" in source_of(seed) and "switch" not in source_of(seed + 1))
        self.plant(Crasher)
        agreed, output = self.command("--seeds", f"{seed}:{seed + 2}", "--no-shrink")
        self.assertFalse(agreed)
        self.assertIn(f"Seed {seed}, faulty: crash: SIGKILL", output)
        self.assertRegex(output, r"faulty +2( +\d)+ +1\n")

    def failure_of(self, worker, case):
        worker.build(case.source)
        with self.assertRaises(Failure) as raised:
            worker.run(case)
        return raised.exception.kind

    def test_a_hang_is_a_failure(self):
        case = with_body("for (;;) result[0] = 1;")
        self.host.build(case.source)
        self.host.patience = 0.2
        self.assertEqual(self.failure_of(self.host, case), "hang")

    def test_a_read_past_host_memory_is_a_failure(self):
        case = with_body("result[0] = result[16];")
        self.assertEqual(self.failure_of(self.host, replace(case, size=[1])), "crash")

    def test_an_undefined_kernel_is_a_failure(self):
        checker = next(worker for worker in self.harness.weights if worker.name == "checker")
        self.assertEqual(self.failure_of(checker, with_body("result[16] = 1;")), "message")

    def test_a_fall_back_is_a_failure(self):
        self.assertEqual(width_in("weft: kernel k: width 8, two vectors at a time; read 0.5 ms"), 8)
        with self.assertRaisesRegex(Failure, "fall-back"):
            width_in("weft: kernel k: width 1 (a divergent branch is left after linearization); read 0.5 ms")

    def test_choices_are_counted_and_other_sentences_are_failures(self):
        log = "weft: kernel k: the lanes lie across work-groups in dimension 1: a work-item should take 2.0 cycles"
        self.assertEqual((width_in(log), choices_in(log)), (0, {"Across"}))
        with self.assertRaisesRegex(Failure, "message"):
            width_in("weft: kernel k: something else happened")

    def test_a_seed_names_one_kernel(self):
        self.assertEqual(render(generate(7)), render(generate(7)))
        self.assertEqual(len({source_of(seed).replace(str(seed), "") for seed in range(100, 200)}), 100)


if __name__ == "__main__":
    unittest.main()
