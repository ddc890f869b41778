"""weft capture --all and weft diff."""

import unittest

from support import CommandTest, Word, read_png, sample


class Diff(CommandTest):
    def save(self, folder: str, application: list[Word]) -> None:
        self.weft("capture", "--all", "-o", folder, *application)

    def test_finds_the_first_launch_and_element_and_the_argument_that_differs(self) -> None:
        self.save("good", sample("difference", "sum1", "sum1"))
        self.save("same", sample("difference", "sum1", "sum1"))
        self.save("bad", sample("difference", "sum1", "sum2"))
        self.assertEqual(self.weft("diff", "good", "same").stdout, "The runs agree in all 3 launches.\n")
        text = self.weft("diff", "good", "bad", status=1).stdout
        self.assertIn("The runs part at launch 3, of kernel sum: `out` is different once it has run.", text)
        self.assertIn("at element 0: 2341 in good, and 3581 in bad", text)
        self.assertIn("Argument `factor` is 1 in good, and 2 in bad", text)

    def test_draws_where_texels_differ_beyond_the_tolerance(self) -> None:
        for folder, value in (("one", "1"), ("other", "1.001f")):
            kernel = f"kernel void k(write_only image2d_t p) {{ write_imagef(p, (int2)(1, 0), {value}); }}"
            self.save(folder, sample("picture", source=self.write("k.cl", kernel)))
        self.weft("diff", "--tolerance", "0.01", "one", "other")
        self.assertIn("at texel (1, 0)", self.weft("diff", "one", "other", status=1).stdout)
        rows = read_png(self.folder / "weft-diff.png")
        black = b"\0\0\0\xff"
        self.assertEqual((rows[0][:4], rows[-1][-4:]), (black, black))
        self.assertNotEqual(rows[0][-4:], black)

    def test_tells_when_the_runs_make_other_launches(self) -> None:
        self.save("short", sample("sum"))
        self.save("long", sample("sum", "sum"))
        self.save("other", sample("shift"))
        self.assertIn("after launch 1, which is the last of short", self.weft("diff", "long", "short", status=1).stdout)
        self.assertRegex(self.weft("diff", "short", "other", status=1).stdout, "sum on .* in short, and shift on")

    def test_keeps_earlier_captures_and_names_what_is_wrong(self) -> None:
        self.save("run", sample("sum"))
        self.fails(1, "run has captures already", "capture", "--all", "-o", "run", *sample("sum"))
        self.fails(1, "tmp has no captures", "diff", "run", "tmp")
        self.fails(2, "--tolerance -1 is not valid", "diff", "--tolerance=-1", "run", "run")


if __name__ == "__main__":
    unittest.main()
