"""What all the subcommands share, and the small ones."""

import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import unittest

from support import BUILD, IS_EMULATED, KERNELS, WEFT, CommandTest, line_of, read_png, sample

WRAPPERS = ("run", "check", "profile", "capture", "coverage")


class Help(CommandTest):
    def test_every_command_has_help_with_examples_and_is_in_the_manual(self) -> None:
        commands = re.findall(r"^  (\w+)  ", self.weft("--help").stdout, re.MULTILINE)
        self.assertEqual(len(commands), 12)
        manual = self.weft("--manual").stdout
        for command in commands:
            self.assertRegex(self.weft(command, "--help").stdout, rf"(?s)^Usage: weft {command}.*Examples:\n  weft ")
            self.assertIn(f".SS \\&weft {command}", manual)
        self.assertRegex(self.weft("--version").stdout, r"^weft \d+\.\d+\.\d+\n$")

    def test_names_what_is_wrong_with_a_command_line(self) -> None:
        self.fails(2, "Usage: weft COMMAND")
        self.fails(2, "'weave' is not a command", "weave")
        self.fails(2, "--output needs a value", "demo", "--output")
        self.fails(2, "unexpected argument 'sheet.png'", "demo", "sheet.png")
        self.fails(2, "'--fast' is not an option", "run", "--fast", "true")
        self.fails(2, "'-z' is not an option", "run", "-z", "true")
        self.fails(2, "--gpu takes no value", "run", "--gpu=1", "true")
        self.fails(2, "name the application", "profile", "--")
        self.fails(2, "FILE is missing", "replay")
        self.fails(2, "--width 3 is not valid: give 1, 2, 4, 8 or 16", "run", "--width", "3", "true")
        self.fails(2, "--item 1,,2 is not valid", "debug", "--item", "1,,2", "true")
        self.fails(2, "--launch 0 is not valid", "capture", "--launch", "0", "true")


class Application(CommandTest):
    def test_gets_its_arguments_untouched(self) -> None:
        words = ["--help", "", "two words", "$HOME", "'\"*", "--", "a\nb", "é"]
        show = [sys.executable, "-Sc", "import sys; print(sys.argv[1:]); sys.exit(7)", *words]
        for wrapper in WRAPPERS:
            self.assertEqual(self.weft(wrapper, *show, status=7).stdout, f"{words}\n")
        self.assertIn(f"{words}\n", self.weft("debug", "--batch", "--ex", "run", *show, status=7).stdout)

    def test_ends_the_command_by_its_signal(self) -> None:
        for wrapper in WRAPPERS:
            self.weft(wrapper, "sh", "-c", "kill -USR1 $$", status=-signal.SIGUSR1)

    def test_gets_the_signals_that_are_sent_to_the_command(self) -> None:
        script = "trap 'exit 42' TERM; echo ready; while :; do sleep 0.02; done"
        for wrapper in WRAPPERS:
            line = [WEFT, wrapper, "sh", "-c", script]
            options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            with subprocess.Popen(line, cwd=self.folder, env=self.environment(), **options) as process:
                process.stdout.readline()
                process.terminate()
                self.assertEqual(process.wait(), 42)

    def test_gets_ctrl_c_once_and_the_report_still_comes(self) -> None:
        script = """import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print("ready", flush=True)
print("from", signal.sigwaitinfo([signal.SIGINT]).si_pid, "then", signal.sigtimedwait([signal.SIGINT], 0.1))"""
        terminal, other_end = pty.openpty()
        line = ["setsid", "--ctty", WEFT, "profile", sys.executable, "-Sc", script]
        options = {"stdin": other_end, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(line, cwd=self.folder, env=self.environment(), **options) as process:
            process.stdout.readline()
            os.write(terminal, b"\x03")
            self.assertIn("from 0 then None\nNo kernel was launched", process.stdout.read())
        os.close(terminal)
        os.close(other_end)

    @unittest.skipIf(IS_EMULATED, "qemu catches signals that it was told to ignore")
    def test_inherits_the_signal_state_of_the_command(self) -> None:
        def state(*prefix: str) -> str:
            line = ["env", "--ignore-signal=CHLD,HUP", "--block-signal=USR2", *prefix]
            line += ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
            return subprocess.run(line, cwd=self.folder, capture_output=True, text=True, check=False).stdout

        self.assertIn("SigIgn", state())
        self.assertEqual(state(str(WEFT), "profile"), state())

    def test_that_cannot_run_gives_a_shells_status(self) -> None:
        for wrapper in (*WRAPPERS, "debug"):
            self.fails(127, "cannot run no-such-program: No such file", wrapper, "no-such-program")
            self.fails(126, "Permission denied", wrapper, self.write("text", "text"))

    def test_does_not_start_if_the_output_cannot_be_written(self) -> None:
        for words in (["profile", "-o"], ["capture", "-o"], ["check", "--sarif"]):
            self.fails(1, "cannot write missing/file: No such file", *words, "missing/file", "touch", "started")
        self.assertFalse((self.folder / "started").exists())


class Limits(CommandTest):
    KERNEL = "kernel void k(global int* out, local int* l, constant int* c) { %s *out = get_local_size(0); }"

    def launch(self, sizes: str, *options: str, body: str = "", prefix: str = "", status: int = 0) -> str:
        source = self.write("k.cl", prefix + self.KERNEL % body)
        words = ["run", "--log", "errors", *options, *sample("k:" + sizes, source=source)]
        result = self.weft(*words, status=status, WEFT_CACHE="cache")
        return result.stdout + result.stderr

    def test_are_reported(self) -> None:
        self.assertIn("OpenCL 1.2 Weft", self.weft("info", "--opencl", "1.2").stdout)
        self.fails(2, "--opencl 2.0 is not valid: give 1.2, 3.0 or 3.1", "info", "--opencl", "2.0")
        text = self.weft("info", "--gpu", "--max-local-memory", "48K").stdout
        for row in ("Type +GPU", "Work-group size +256", "Local memory +48 KiB", "Constant buffer +64 KiB"):
            self.assertRegex(text, row)

    def test_stop_a_launch(self) -> None:
        self.assertEqual(self.launch("512,256,32768,65536", "--gpu"), "256 \n")
        self.assertEqual(self.launch("512,512,32772,65540"), "512 \n")
        self.assertIn("CL_INVALID_WORK_ITEM_SIZE", self.launch("512,512,4,4", "--gpu", status=3))
        self.assertIn("need 32772 bytes of local memory", self.launch("512,256,32772,4", "--gpu", status=3))
        self.assertIn("(int* c) has 65540 bytes", self.launch("512,256,4,65540", "--gpu", status=3))

    def test_bound_the_local_size_that_the_device_chooses(self) -> None:
        self.assertEqual(self.launch("4096,0,4,4", "--max-group-size", "32"), "32 \n")

    def test_stop_a_build_that_the_cache_holds(self) -> None:
        large_local = {"body": "local int big[9000]; big[c[0]] = 1; l[0] = big[0];"}
        large_constant = {"prefix": "constant int big[20000] = {1};", "body": "l[0] = big[c[0]];"}
        for source, reason in ((large_local, "the limit is 32768"), (large_constant, "the limit is 65536")):
            self.launch("1,1,4,4", **source)
            self.assertIn(reason, self.launch("1,1,4,4", "--gpu", status=3, **source))


class Info(CommandTest):
    def test_says_why_the_loader_does_not_list_weft(self) -> None:
        def diagnosis(vendors: os.PathLike[str] | str) -> str:
            return self.weft("info", OCL_ICD_VENDORS=str(vendors)).stdout

        self.assertIn("lists Weft", diagnosis(BUILD / "vendors"))
        self.assertIn("OCL_ICD_VENDORS=/nonexistent does not exist", diagnosis("/nonexistent"))
        self.assertIn("has no .icd file that names Weft", diagnosis(self.folder))
        self.write("weft.icd", "/moved/libweft.so\n")
        self.assertIn("names a library that does not load: /moved/libweft.so", diagnosis(self.folder))

    def test_shows_a_bad_setting(self) -> None:
        self.assertIn("WEFT_WIDTH=3 is not valid", self.weft("info", WEFT_WIDTH="3").stdout)

    def test_a_command_without_its_library_says_so(self) -> None:
        self.command = shutil.copy(WEFT, self.temporaries.parent)
        self.fails(1, "lib/libweft.so is missing", "run", "true")


class Cache(CommandTest):
    def test_is_shown_and_cleared_of_nothing_but_its_entries(self) -> None:
        own = self.write("cache/llvmcache-" + 32 * "0", "mine")
        self.weft("run", *sample("difference"), WEFT_CACHE="cache")
        self.assertIn("cache: 2 entries", self.weft("cache", WEFT_CACHE="cache").stdout)
        self.assertIn("Removed 2 entries.\ncache: 0 entries", self.weft("cache", "--clear", WEFT_CACHE="cache").stdout)
        self.assertTrue(own.exists())
        self.assertIn("is off", self.weft("cache", "--clear").stdout)


class Compile(CommandTest):
    def test_gives_diagnostics_under_the_files_name(self) -> None:
        self.write("my code/value.h", "#define VALUE (1 + MORE)")
        self.write("my code/k.cl", '\ufeff#include "value.h"\r\nkernel void k(global int* o) { *o = VALUE; }')
        self.fails(1, "my code/k.cl:2:37: error: use of undeclared identifier 'MORE'", "compile", "my code/k.cl")
        self.weft("compile", "my code/k.cl", "-D", 'MORE=sizeof "a b"', "-o", "k.bin")
        self.assertEqual((self.folder / "k.bin").read_bytes()[:8], b"WEFTPROG")
        self.fails(1, "-bad", "compile", "my code/k.cl", "--options=-bad")
        self.fails(1, "cannot read none.cl: No such file", "compile", "none.cl")

    def test_shows_the_code_and_the_remarks(self) -> None:
        remarks = self.weft("compile", "--remarks", "--width", "4", "--local-size", "16", KERNELS).stdout
        self.assertEqual(re.findall(r"kernel (\w+) has width", remarks), ["sum", "shift", "views", "difference", "laterViews"])
        self.assertIn("kernel sum has width 4", remarks)
        self.assertIn(f"kernels.cl:{line_of('lookUp')}: remark: kernel sum needs a gather", remarks)
        code = self.weft("compile", "--ir", "--asm", "--width", "4", "-k", "difference", KERNELS).stdout
        self.assertRegex(code, r"(?s)IR of difference.*<4 x i32>.*assembly of difference.*(psubd|sub\s+v)")
        self.fails(1, "has no kernel 'none'", "compile", "--ir", "-k", "none", KERNELS)
        self.fails(2, "--local-size 4,x is not valid", "compile", "--ir", "--local-size", "4,x", KERNELS)


class Demo(CommandTest):
    def test_draws_the_sheet(self) -> None:
        self.assertIn("36 tiles", self.weft("demo").stdout)
        rows = read_png(self.folder / "demo.png")
        # The labels and the nearest tiles have under two thousand colours between them; the rest come from filtering.
        self.assertGreater(len(set(memoryview(b"".join(rows)).cast("I"))), 20000)


if __name__ == "__main__":
    unittest.main()
