"""The walks of docs/debugging.md and the job of docs/ci.md do what those pages say."""

import signal
import unittest

from support import BUILD, HERE, CommandTest

SYMPTOMS = BUILD / "bin/example_symptoms"


class Symptoms(CommandTest):
    def test_crash(self) -> None:
        self.fails(-signal.SIGSEGV, "of `seen`, which has 64", "run", SYMPTOMS, "crash")

    def test_hang(self) -> None:
        self.fails(124, "in work-item (42, 0, 0)", "run", "--width", "1", "--timeout", "0.2", SYMPTOMS, "hang")

    def test_nan(self) -> None:
        self.fails(1, ":19:17: error: log2(0) gives minus infinity", "check", "--kinds", "nan", SYMPTOMS, "nan")

    def test_wrong_picture(self) -> None:
        self.weft("capture", "--all", "-o", "good", SYMPTOMS, "picture")
        self.weft("capture", "--all", "-o", "bad", SYMPTOMS, "picture", "-DFAST")
        self.assertIn("at texel (31, 0)", self.weft("diff", "good", "bad", status=1).stdout)
        self.weft("replay", "--write-source", "fix.cl", "bad/000002.weft")
        fix = self.folder / "fix.cl"
        fix.write_text(fix.read_text().replace("CLK_ADDRESS_CLAMP |", "CLK_ADDRESS_CLAMP_TO_EDGE |"))
        self.weft("capture", "-o", "fixed.weft", self.command, "replay", "--source", fix, "bad/000002.weft")
        self.weft("diff", "good/000002.weft", "fixed.weft")


class CiJob(CommandTest):
    def run_page(self, kernel: str, statuses: list[int]) -> None:
        application = " ".join(f'"{word}"' for word in self.small_kernel(kernel)[1:])
        self.write("build/CTestTestfile.cmake", f"add_test(kernels {application})")
        page = (HERE.parent.parent / "docs/ci.md").read_text()
        lines = [line.split()[1:] for line in page.splitlines() if line.startswith("    weft ")]
        for words, status in zip(lines, statuses, strict=True):
            self.weft(*words, status=status)

    def test_a_sound_project_passes(self) -> None:
        self.run_page("if (get_global_id(0) == 0) o[0] = 1;", [0, 0, 0, 0, 0, 0])
        self.assertIn("DA:", (self.folder / "kernels.info").read_text())

    def test_a_fault_fails_the_checks_until_it_is_known(self) -> None:
        self.run_page("if (get_global_id(0) == 0) o[0] = l[0];", [0, 1, 1, 0, 0, 0])
        self.assertIn("uninitialized", (self.folder / "weft.sarif").read_text())


if __name__ == "__main__":
    unittest.main()
