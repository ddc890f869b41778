"""Crashes, time-outs and signals, under the commands that run an application."""

import signal
import subprocess
import time
import unittest

from support import BUILD, WEFT, CommandTest

STRAY = """printf("item %d\\n", (int)get_global_id(0));
if (get_global_id(0) == 5)
  o[*c + (1L << 44)] = 1;"""
STUCK = """if (get_global_id(0) == 40)
  while (*(volatile global int*)o == 0) {}"""


class Crash(CommandTest):
    def test_names_the_line_the_work_item_and_the_argument_and_keeps_the_output(self) -> None:
        for options in (["run"], ["run", "--width", "1"], ["profile"], ["coverage"]):
            result = self.weft(*options, *self.small_kernel(STRAY, "8,8,4,4"), status=-signal.SIGSEGV)
            self.assertRegex(result.stderr, r"k\.cl:4:\d+: error: kernel `k` crashed with SIGSEGV")
            self.assertRegex(result.stderr, r"work-item \(5, 0, 0\) writes element 17592186044416 of `o`, which has 1")
            self.assertIn("item 5\n", result.stdout)

    def test_is_placed_after_an_overrun_that_has_run_through_other_memory(self) -> None:
        for body, finding in (
            ("for (int i = 0; i != -1; ++i)\n((volatile global int*)o)[i] = -1;", "element 1 of `o`"),
            ("for (uint i = *c; i >= 0; --i)\n((volatile global int*)o)[(int)i] = -1;", "element -1 of `o`"),
            ("for (int i = 0; i != -1; ++i)\n((volatile local int*)l)[i] = -1;", "element 1 of `l`"),
            ("int own[8]; for (int i = 0; i < *c + 300; ++i)\nown[i] = -i;\n*o = own[*c];", "element 8 of"),
        ):
            text = self.weft("run", *self.small_kernel(body), status=-signal.SIGSEGV).stderr
            self.assertRegex(text, rf"(?s)kernel `k` crashed.*k\.cl:3:\d+: note: work-item \(0, 0, 0\) writes {finding}")

    def test_is_reported_even_if_the_application_hides_its_output(self) -> None:
        script = '"$@" 2>/dev/null; true'
        self.fails(1, "kernel `k` crashed", "run", "sh", "-c", script, *self.small_kernel(STRAY, "8,8,4,4"))

    def test_is_explained_in_a_replay(self) -> None:
        self.weft("capture", *self.small_kernel(STRAY, "8,8,4,4"), status=-signal.SIGSEGV)
        self.fails(-signal.SIGSEGV, "kernel `k` crashed", "replay", "launch.weft")

    def test_is_no_clean_check(self) -> None:
        result = self.weft("check", "--kinds", "sampler", *self.small_kernel(STRAY, "8,8,4,4"), status=-signal.SIGSEGV)
        self.assertNotIn("no findings", result.stderr)

    def test_of_the_host_is_not_blamed_on_a_kernel(self) -> None:
        result = self.weft("run", *self.small_kernel("*o = 1;"), "abort", status=-signal.SIGABRT)
        self.assertEqual(result.stderr, "")

    def test_is_left_alone_by_the_library_by_itself(self) -> None:
        line = self.small_kernel(STRAY, "8,8,4,4")[1:]
        environment = self.environment(OCL_ICD_VENDORS=str(BUILD / "vendors"))
        result = subprocess.run(line, cwd=self.folder, env=environment, capture_output=True, check=False)
        self.assertEqual((result.returncode, result.stderr), (-signal.SIGSEGV, b""))

    def test_has_the_kernels_name_in_plain_gdb(self) -> None:
        line = ["gdb", "-nx", "--batch", "-ex", "run", "-ex", "bt 1", "--args", *self.small_kernel(STRAY, "8,8,4,4")[1:]]
        environment = self.environment(OCL_ICD_VENDORS=str(BUILD / "vendors"))
        result = subprocess.run(line, cwd=self.folder, env=environment, capture_output=True, text=True, check=False)
        self.assertRegex(result.stdout, r"#0 .* in k \(")


class Hang(CommandTest):
    def test_is_ended_and_placed(self) -> None:
        for command in ("run", "check"):
            text = self.weft(command, "--timeout", "0.2", *self.small_kernel(STUCK, "64,1,4,4"), status=124).stderr
            self.assertRegex(text, r"k\.cl:3:\d+: error: kernel `k` was ended here after 0.2 s, in work-items? \(")
            self.assertNotIn("no findings", text)
        scalar = self.weft("run", "--width", "1", "--timeout", "0.1", *self.small_kernel(STUCK, "64,1,4,4"), status=124)
        self.assertIn("in work-item (40, 0, 0)", scalar.stderr)

    def test_fails_the_run_even_if_the_application_does_not_notice(self) -> None:
        self.weft("run", "--timeout", "0.1", "sh", "-c", '"$@"; true', *self.small_kernel(STUCK, "64,1,4,4"), status=124)

    def test_leaves_shorter_launches_alone(self) -> None:
        self.assertEqual(self.weft("run", "--timeout", "60", *self.small_kernel("*o = 7;")).stdout, "7 \n")
        self.fails(2, "--timeout soon is not valid", "run", "--timeout", "soon", "true")

    def test_is_no_clean_check_if_a_script_ends_it(self) -> None:
        script = 'timeout --foreground -s KILL 2 "$@"; true'
        text = self.weft("check", "sh", "-c", script, *self.small_kernel(STUCK, "64,1,4,4")).stderr
        self.assertIn("ended while kernel `k` was running", text)
        self.assertNotIn("no findings", text)

    def test_is_named_when_a_signal_comes(self) -> None:
        line = [WEFT, "check", *self.small_kernel(STUCK, "64,1,4,4")]
        environment = self.environment(WEFT_LOG="build")
        with subprocess.Popen(line, cwd=self.folder, env=environment, stderr=subprocess.PIPE, text=True) as process:
            while "kernel k: width" not in process.stderr.readline():
                self.assertIsNone(process.poll())
            time.sleep(1)
            process.terminate()
            text = process.stderr.read()
        self.assertIn("SIGTERM came while kernel `k` was running", text)
        self.assertNotIn("no findings", text)


if __name__ == "__main__":
    unittest.main()
