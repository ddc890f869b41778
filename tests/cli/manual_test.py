"""The walks of docs/debugging.md lead where it says."""

import signal
import unittest

from support import BUILD, CommandTest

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


if __name__ == "__main__":
    unittest.main()
