"""weft capture and weft replay."""

import math
import signal
import struct
import unittest
import zlib

from support import HERE, CommandTest, read_png, sample

WALK = """typedef struct Node { global struct Node* next; long value; } Node;
kernel void k(global Node* head, ulong second) {
  long sum = 0;
  for (global Node* node = head; node; node = node->next) sum += node->value++;
  printf("sum %ld, second %ld\\n", sum, ((global Node*)second)->value);
}"""


def numbers(text: str) -> list[int]:
    return [int(word) for word in text.split()]


class Capture(CommandTest):
    def buffer(self, name: str) -> list[int]:
        return memoryview((self.folder / "out" / name).read_bytes()).cast("i").tolist()

    def test_replays_the_chosen_launch(self) -> None:
        printed = self.weft("capture", "-k", "sum", "-n", "2", *sample("sum3", "difference", "sum5", "sum7")).stdout
        text = self.weft("replay", "launch.weft", "--buffers", "out").stdout
        self.assertEqual(self.buffer("out.after.bin"), numbers(printed.splitlines()[2]))
        self.assertEqual(self.buffer("out.before.bin"), [0] * 64)
        self.assertIn("Ran sum on a range of 64 in groups of 16", text)
        self.assertRegex(text, r"in +int\* +256 bytes +unchanged +0 to 63\n.*changed.*\n.* 64 bytes of local.*\n.*\n.* int +5\n")

    def test_replays_edited_source_and_describes_the_numbers(self) -> None:
        kernel = "typedef float real; kernel void k(global real* o, local int* l, constant int* c) { *o = 3; }"
        self.weft("capture", *sample("k:1,1,4,4", source=self.write("k.cl", kernel)))
        self.weft("replay", "--write-source", "edited.cl", "launch.weft")
        edited = self.folder / "edited.cl"
        edited.write_text(edited.read_text().replace("= 3", "= NAN * UNUSED"))
        self.assertRegex(self.weft("replay", "--source", edited, "--buffers", "out", "launch.weft").stdout, "1 NaN")
        array = (self.folder / "out/o.after.npy").read_bytes()
        self.assertRegex(array, rb"(?s)^\x93NUMPY.*'descr': '<f4'.*'shape': \(1,\)")
        self.assertTrue(math.isnan(struct.unpack("f", array[-4:])[0]))
        edited.write_text("kernel void k(")
        self.fails(1, "error:", "replay", "--source", edited, "launch.weft")

    def test_marks_a_nan_in_a_picture(self) -> None:
        source = self.write("k.cl", "kernel void k(write_only image2d_t p) { write_imagef(p, 1, NAN); }")
        self.weft("capture", *sample("picture", source=source))
        self.assertIn("1 NaN", self.weft("replay", "--images", "out", "launch.weft").stdout)
        self.assertEqual(read_png(self.folder / "out/p.after.png")[1], b"\0\0\0\xff\xff\0\xff\xff")

    def test_keeps_headers_and_options(self) -> None:
        header = self.write("value.h", "#define VALUE (41 + UNUSED)")
        source = '#include "value.h"\nkernel void k(global int* o, local int* l, constant int* c) { *o = VALUE; }'
        self.weft("capture", *sample("k:1,1,4,4", source=self.write("k.cl", source)))
        header.unlink()
        self.weft("replay", "--buffers", "out", "launch.weft")
        self.assertEqual(self.buffer("o.after.bin"), [42])

    def test_keeps_program_variables_and_pointers_into_them(self) -> None:
        source = self.write("k.cl", """int table[4] = {10, 20, 30, 40};
            global int* cursor = table;
            kernel void k(global int* o, local int* l, constant int* c) { *o = ++*cursor + table[0]; cursor++; }""")
        printed = self.weft("capture", "-n", "3", *sample(*["k:1,1,4,4"] * 3, source=source)).stdout
        self.assertEqual(numbers(printed), [22, 32, 42])
        self.assertRegex(self.weft("replay", "--buffers", "out", "launch.weft").stdout, "program-variables .* changed")
        self.assertEqual(self.buffer("o.after.bin"), [42])

    def test_writes_images_before_and_after(self) -> None:
        printed = self.weft("capture", *sample("shift")).stdout
        self.assertIn(
            "clamp/clamp to edge/clamp, nearest", self.weft("replay", "--images", "out", "launch.weft").stdout
        )
        source = [bytes(range(20 * y, 20 * y + 16)) for y in range(3)]
        self.assertEqual(read_png(self.folder / "out/from.before.png"), source)
        self.assertEqual(read_png(self.folder / "out/to.before.png"), [bytes(16)] * 3)
        result = b"".join(read_png(self.folder / "out/to.after.png"))
        self.assertEqual(result, struct.pack("12i", *numbers(printed)))
        self.assertEqual(result[-4:], b"\0\0\xff\xff", "the sampler's border colour")

    def test_keeps_views_mip_levels_offsets_and_null(self) -> None:
        self.assertEqual(self.weft("capture", *sample("views")).stdout, "item 9: 77 1 5 10\n")
        self.assertIn("item 9: 77 1 5 10\n", self.weft("replay", "--images", "out", "launch.weft").stdout)
        self.assertEqual(read_png(self.folder / "out/levels.before.png"), [b"\x80\x80\x80\xff" * 2] * 2)
        self.assertEqual(read_png(self.folder / "out/view.before.png")[1], b"\4\4\4\xff\5\5\5\xff")

    def test_keeps_slice_pitches_and_images_made_from_images(self) -> None:
        printed = "1 3 1.000,0.033,0.033,0.200\n"
        self.assertEqual(self.weft("capture", *sample("laterViews")).stdout, printed)
        self.assertIn(printed, self.weft("replay", "--images", "out", "launch.weft").stdout)
        self.assertEqual(read_png(self.folder / "out/srgb.before.png")[1], b"\xff" + b"\x33" * 7)

    def test_follows_pointers_in_shared_memory(self) -> None:
        walk = self.write("walk.cl", WALK)
        self.assertEqual(self.weft("capture", *sample("list", source=walk)).stdout, "sum 321, second 21\n")
        text = self.weft("replay", "--check", "launch.weft").stdout
        self.assertIn("sum 321, second 21\n", text)
        self.assertRegex(text, r"head .* 32 bytes of SVM, from byte 16 +1 byte changed.*\n.*\n +svm-1 .*\n +svm-2 ")
        self.fails(1, "argument head points to system memory", "capture", *sample("system-list", source=walk))

    def test_survives_a_crash_of_the_kernel(self) -> None:
        source = "kernel void k(global int* o, local int* l, constant int* c) { *(volatile global int*)(long)*c = 1; }"
        self.weft("capture", *sample("k:1,1,4,4", source=self.write("k.cl", source)), status=-signal.SIGSEGV)
        self.weft("replay", "launch.weft", status=-signal.SIGSEGV)

    def test_without_the_launch_fails_and_leaves_an_earlier_file(self) -> None:
        earlier = self.write("launch.weft", "earlier")
        self.fails(1, "launch 2 of kernel sum was not saved", "capture", "-k", "sum", "-n", "2", *sample("sum"))
        self.assertEqual(earlier.read_text(), "earlier")

    def test_that_cannot_be_written_leaves_the_application_running(self) -> None:
        result = self.weft("run", *sample("sum"), WEFT_CAPTURE="missing/file")
        self.assertIn("kernel sum was not captured: cannot write missing/file: No such file", result.stderr)
        self.assertEqual(len(numbers(result.stdout)), 64)


class Format(CommandTest):
    SAMPLE = HERE / "samples/version1.weft"

    def refuses(self, reason: str, data: bytes) -> None:
        (self.folder / "bad.weft").write_bytes(data)
        self.fails(1, reason, "replay", "bad.weft")

    def test_reads_version_1(self) -> None:
        self.assertIn("item 9: 77 1 5 10\n", self.weft("replay", self.SAMPLE).stdout)

    def test_reads_version_2(self) -> None:
        self.assertIn("sum 321, second 21\n", self.weft("replay", HERE / "samples/version2.weft").stdout)

    def test_reads_version_3(self) -> None:
        newest = HERE / "samples/version3.weft"
        self.assertIn("item 9: 77 1 5 10\n", self.weft("replay", newest).stdout)
        self.assertIn("The runs agree", self.weft("diff", newest, newest).stdout)

    def test_names_damage(self) -> None:
        good = self.SAMPLE.read_bytes()
        for position in range(12, len(good), 251):
            self.refuses("bad.weft: the capture is damaged or cut short", good[:position])
            self.refuses("damaged", good[:position] + bytes([good[position] ^ 1]) + good[position + 1 :])
        self.refuses("not a capture", b"")
        self.refuses("in format 4, and this release reads 1 to 3", good[:8] + b"\4" + good[9:])
        self.refuses("malformed", good[:12] + struct.pack("<I", zlib.crc32(good[16:-1])) + good[16:-1])
        self.fails(1, "cannot read .: Is a directory", "replay", ".")


if __name__ == "__main__":
    unittest.main()
