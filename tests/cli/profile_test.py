"""weft profile."""

import json
import signal
import unittest

from support import APPLICATION, KERNELS, CommandTest, line_of, sample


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

    def test_says_when_nothing_ran(self) -> None:
        self.assertIn("No kernel was launched", self.weft("profile", "true").stderr)
        self.assertEqual(self.spans("launch"), [])


if __name__ == "__main__":
    unittest.main()
