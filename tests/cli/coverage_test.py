"""weft coverage."""

import unittest

from support import CommandTest, sample

BODY = """int sum = 0;
for (int i = 0; i < 3; ++i)
  sum += c[0];
if (get_global_id(0) < 5)
  sum += 1;
if (sum > 9)
  *o = sum;"""


class Coverage(CommandTest):
    def records(self) -> list[str]:
        return (self.folder / "weft-coverage.info").read_text().splitlines()

    def test_counts_the_work_items_on_each_line_and_branch_at_any_width(self) -> None:
        for width in ("1", "8"):
            text = self.weft("coverage", "--width", width, *self.small_kernel(BODY, "16,16,4,4")).stderr
            self.assertRegex(text, r"\nk\.cl +\d of \d \(\d+%\) +5 of 6 \(83%\) +8\n")
            expected = {"DA:4,48", "DA:6,5", "DA:8,0", "BRDA:5,1,0,5", "BRDA:5,1,1,11", "BRF:6", "BRH:5"}
            self.assertLessEqual(expected, set(self.records()))

    def test_adds_up_processes_and_works_under_the_checker(self) -> None:
        script = '"$@"; "$@"'
        text = self.weft("coverage", self.command, "check", "sh", "-c", script, *self.small_kernel(BODY, "16,16,4,4"))
        self.assertIn("no findings in 1 kernel", text.stderr)
        self.assertIn("DA:6,10", self.records())

    def test_counts_kernels_that_never_run_and_keeps_a_source_that_has_no_file(self) -> None:
        self.assertRegex(self.weft("coverage", *sample("difference")).stderr, r"input\.cl +\d+ of \d\d ")
        (name,) = (line[3:] for line in self.records() if line.startswith("SF:"))
        self.assertIn("kernel void sum(", (self.folder / name).read_text())

    def test_says_when_nothing_was_built(self) -> None:
        self.assertIn("No kernel was built", self.weft("coverage", "true").stderr)


if __name__ == "__main__":
    unittest.main()
