"""weft debug, with gdb in batch mode."""

import re
import signal
import unittest

from support import APPLICATION, BUILD, KERNELS, CommandTest, Word, line_of, sample


class DebugTest(CommandTest):
    status = 0

    def session(self, options: list[str], commands: list[str], application: list[Word]) -> list[str]:
        """What the options printed, and then each command."""
        script = [word for command in commands for word in ("--ex", "echo @@\\n", "--ex", command)]
        result = self.weft(
            "debug", "--batch", *options, *script, *application, status=self.status, HOME=str(self.folder)
        )
        self.assertNotIn("Python Exception", result.stderr)
        self.errors = result.stderr
        return result.stdout.split("@@\n")

    def check(self, options: list[str], steps: list[tuple[str, str]], application: list[Word], start: str = "") -> None:
        """Each step is a command and a pattern for what it prints."""
        outputs = self.session(options, [command for command, _ in steps], application)
        for (command, pattern), output in zip([("start", start), *steps], outputs, strict=True):
            self.assertRegex(output, re.compile(pattern or "^", re.DOTALL), f"{command}\n{self.errors}")


def at(mark: str) -> str:
    """The source line, as gdb shows it when it stops."""
    return rf"\b{line_of(mark)}\t[^\n]*@{mark}\n"


LATER = """int total = 5;
int own(int* values, int lane) {
  return values[lane] + sub_group_reduce_add(lane);
}
__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int* out, local int* near, constant int* unused) {
  int id = get_local_id(0);
  near[id] = total;
  int sum = own(near, id);
  int all = work_group_reduce_max(sum);
  if (id == 0) *out = all + (to_local((int*)near) != 0);
}"""


class Debug(DebugTest):
    def test_steps_over_group_functions(self) -> None:
        steps = [
            ("print total", "= 5\n"),
            ("print values[lane]", "= 5\n"),
            ("tbreak 10", ""),
            ("continue", ""),
            ("print sum", "= 43\n"),
            ("print all", "= 43\n"),
        ]
        self.check(["--item", "9", "--break", "3"], steps, sample("k:12,12,48,4", source=self.write("k.cl", LATER)))

    def test_steps_through_functions_and_a_barrier_in_one_work_item(self) -> None:
        steps = [
            ("weft ids", r"kernel sum\nglobal \(21\) of \(64\)\nlocal  \(5\) of \(16\)\ngroup  \(1\) of \(4\)"),
            ("step", at("lookUp")),
            ("step", at("square")),
            ("bt", rf"square \(value=5\).*lookUp \(table=\S+ index=5\).* in sum \(.*input.cl:{line_of('call')}\n$"),
            ("finish", r"Value returned is \$1 = 25"),
            ("finish", at("call")),
            ("next", at("barrier")),
            ("next", at("afterBarrier")),
            (
                "info locals",
                r"firsts = \{116, 117\}\nid = 21\nlane = 5\ncolor = \{21, 0.5, -1, 0.75\}\nplace = \{5, 3, 7\}",
            ),
            ("info args", r"settings = \{bias = 1000, weights = \{0.25, 0.75\}\}\nfactor = 1"),
            ("print color.zy", r"\{-1, 0.5\}"),
            ("print partial[13]@3", r"\{169, 196, 225\}"),
            ("print kPrimes", r"\{2, 3, 5\}"),
            ("print get_group_id(0)", "= 1\n"),
            ("next", ""),
            ("watch total", ""),
            ("continue", "Old value = 1000\nNew value = 1001"),
            ("delete", ""),
            ("set var total = 70000", ""),
            (f"tbreak {line_of('store')}", ""),
            ("continue", at("store")),
            ("next", ""),
            ("print out[id]", "= 71382\n"),
        ]
        self.check(["--item", "21", "--break", str(line_of("call"))], steps, sample("sum"), start=at("call"))

    def test_stops_by_name_by_condition_and_in_a_work_item_chosen_later(self) -> None:
        steps = [
            ("delete", ""),
            (f"break {line_of('loop')} if get_global_id(0) >= 3 && (i == 2 && lane < 16 || i == 99)", ""),
            ("continue", at("loop")),
            ("print id * 100 + i", "= 302\n"),
            ("weft item 9", r"only in work-item \(9, 0, 0\)"),
            ("continue", ""),
            ("print id * 100 + i", "= 902\n"),
            ("weft item 50", ""),
            ("continue", ""),
            ("print id * 100 + i", "= 5002\n"),
            ("weft item all", ""),
            ("continue", ""),
            ("print id * 100 + i", "= 5102\n"),
        ]
        self.check(["--break", "sum"], steps, sample("sum"), start=r"sum \(in=.*" + at("sum"))

    def test_keeps_the_condition_of_a_pending_breakpoint(self) -> None:
        steps = [("continue", ""), ("print id * 100 + i", "= 3305\n")]
        options = ["--start", "--item", "1", "--break", f"{line_of('loop')} if i > 4 && i < 9"]
        steps.insert(0, ("weft item 33", ""))
        self.check(options, steps, sample("difference", "sum"), start=r"difference \(in=")

    def test_shows_images_samplers_and_texels(self) -> None:
        steps = [
            ("info args", r"from = <4 x 3 CL_RGBA CL_UNORM_INT8>\nsampler = \S+FALSE \| \S+ \| CLK_FILTER_NEAREST"),
            ("print bytes", r"= \{2, 65, 200\}"),
            ("weft texel from p.x+1 2", r"from\(3, 2\) = \(0.203921571, 0.20784314, 0.211764708, 0.215686277\)"),
            ("next", ""),
            ("next", at("shiftEnd")),
            ("weft texel to p", r"to\(2, 1\) = \(0.211764708, 0.20784314, 0.203921571, 0.215686277\)"),
            ("weft texel from 4 0", "^$"),
            ("weft texel p 0", "^$"),
            ("weft item 9", ""),
            ("weft break views", ""),
            ("continue", ""),
            ("weft texel view 1 1", r"= \(5, 0, 0, 1\)"),
            ("weft texel levels 0 1", r"= \(0.5, 0, 0, 1\)"),
            ("weft ids", r"global \(9\) of \(1\), offset \(9\)"),
            ("weft item 0", ""),
            ("weft break laterViews", ""),
            ("continue", ""),
            ("info args", r"<2 x 2 x 2 CL_RGBA CL_UNORM_INT_101010_2>\nsrgb = <2 x 2 CL_sRGBA CL_UNORM_INT8>"),
            ("weft texel volume 1 0 1", r"= \(0, 0, 0.000977517\d*, 1\)"),
            ("weft texel srgb 0 1", r"= \(1, 0.03310\d+, 0.03310\d+, 0.2\d*\)"),
        ]
        self.check(["--item", "2,1", "--break", str(line_of("read"))], steps, sample("shift", "views", "laterViews"))
        self.assertIn("(4, 0) is outside from, which is <4 x 3", self.errors)
        self.assertIn("p is not an image", self.errors)

    def test_finds_a_crash_in_a_header_under_a_script(self) -> None:
        self.write("store.h", "void put(global int* where) {\r\n  *where = 1;  // é\r\n}")
        kernel = "kernel void k(global int* o, local int* l, constant int* c) { put((global int*)(long)*c); }"
        source = self.write("k.cl", '\ufeff#include "store.h"\n' + kernel)
        script = self.write("script", f"#!/bin/sh\nexec '{APPLICATION}' '{source}' k:1,1,4,4\n")
        script.chmod(0o755)
        steps = [
            ("weft ids", "^$"),
            ("run", r"SIGSEGV.*put \(where=0x0\).*store.h:2\n2\t  \*where = 1;"),
            ("up", "k .*input.cl:2"),
        ]
        self.status = 128 + signal.SIGSEGV
        self.check([], steps, ["--", script])
        self.assertIn("No kernel is running", self.errors)

    def test_lists_the_files_that_line_directives_name(self) -> None:
        source = self.write(
            "k.cl",
            '#line 40 "/gone/util.cl"\nint twice(int x) {\n  return 2 * x;\n}\n#line 1 "../../gone/main.cl"\n'
            "kernel void k(global int* o, local int* l, constant int* c) {\n  *o = twice(*c);\n}",
        )
        steps = [("step", "util.cl:41\n41\t  return 2 \\* x;")]
        self.check(["--break", "main.cl:2"], steps, sample("k:1,1,4,4", source=source), start=r"2\t  \*o = twice")

    def test_knows_macros_samplers_components_and_the_files_own_name(self) -> None:
        source = """#define LIMIT (3 * UNUSED)
            constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
            kernel void k(global int* o, local int* l, constant int* c) {
              int2 place = (int2)(get_global_id(0), 7);
              *o = place.x;
            }"""
        steps = [("weft ids", r"global \(3\)"), ("print LIMIT", "= 3"), ("print edge", "CLAMP_TO_EDGE . CLK_FILTER_LINEAR")]
        options = ["--break", "own.cl:5 if place.x == LIMIT && place.y > 0"]
        self.check(options, steps, sample("k:8,8,4,4", source=self.write("own.cl", source)))

    def test_says_what_matched_nothing(self) -> None:
        self.check(["--break", "summ"], [], sample("sum"), start="matched nothing: no kernel that ran has code at summ")
        self.check(["--break", "15 if index < 0"], [], sample("sum"), start="Breakpoint 1 was never hit")
        miss = r"No launch had work-item \(64, 0, 0\). The last had the global size \(64, 1, 1\)"
        self.check(["--break", "sum", "--item", "64"], [], sample("sum"), start=miss)

    def test_lands_in_the_kernel_on_ctrl_c(self) -> None:
        interrupt = "python import os, threading; pid = gdb.selected_inferior().pid; "
        interrupt += "threading.Timer(0.5, os.kill, (pid, 2)).start()"
        steps = [(interrupt, ""), ("delete", ""), ("continue", r"SIGINT.*kernel k\nglobal \(2\)"), ("print turns > 0", "= 1")]
        self.status = 128 + signal.SIGINT
        body = "long turns = 0;\nwhile (get_global_id(0) == 2) ++turns;"
        self.check(["--start"], steps, self.small_kernel(body, "4,4,4,4"))

    def test_lets_a_work_item_wait_for_a_later_one(self) -> None:
        source = """kernel void k(volatile global int* o, local int* l, constant int* c) {
          int turn = 3 - get_local_id(0);
          while (*o != turn) {}
          atomic_inc(o);
        }"""
        scene = sample("k:4,4,4,4", source=self.write("k.cl", source))
        self.assertEqual(self.weft("run", *scene, WEFT_DEBUG="sources").stdout, "4 \n")

    def test_lets_a_work_item_wait_beside_a_fence_or_for_a_sub_group(self) -> None:
        fenced = """int turn = 3 - get_local_id(0);
            while (*o != turn) mem_fence(CLK_GLOBAL_MEM_FENCE);
            *o = turn + 1;"""
        self.assertEqual(self.weft("run", *self.small_kernel(fenced, "4,4,4,4"), WEFT_DEBUG="sources").stdout, "4 \n")
        later = """if (get_sub_group_id() != 0) while (atomic_or(o, 0) == 0) {}
            else atomic_max(o, sub_group_reduce_max(7));"""
        for variables in ({"WEFT_DEBUG": "sources"}, {"WEFT_COMPILE_SECONDS": "0"}):
            self.assertEqual(self.weft("run", *self.small_kernel(later, "32,32,4,4"), **variables).stdout, "7 \n")

    def test_computes_what_the_optimised_code_does(self) -> None:
        scenes = sample("sum", "shift", "views")
        self.assertEqual(self.weft("run", *scenes, WEFT_DEBUG="sources").stdout, self.weft("run", *scenes).stdout)
        (copy,) = self.folder.glob("sources/*/input.cl")
        self.assertEqual(copy.read_bytes(), KERNELS.read_bytes())


class Findings(DebugTest):
    status = 1

    def test_stops_in_the_faulty_work_item_with_its_variables(self) -> None:
        steps = [
            ("bt", rf"#0 .*previous \(in=\S+ i=0\).*#1 .*difference \(in=.*input.cl:{line_of('difference')}\n"),
            ("weft ids", r"kernel difference\nglobal \(0\)"),
            ("print in[0]@3", r"\{0, 1, 2\}"),
        ]
        self.check(["--check"], steps, sample("sum", "difference"), start=at("overrun"))
        self.assertIn("[out-of-bounds]", self.errors)

    def test_stops_in_a_replay(self) -> None:
        self.weft("capture", *sample("difference"))
        result = self.weft("replay", "--check", "--debug", "launch.weft", status=1, HOME=str(self.folder))
        self.assertRegex(result.stdout, at("overrun"))

    def test_tracks_down_the_bug_of_the_manual(self) -> None:
        steps = [("weft ids", r"global \(7\)"), ("print lane", "= 7"), ("print tile[0]@9", r"= \{4(, 4){8}\}")]
        self.check(["--check"], steps, ["--", BUILD / "bin/example_missing_halo"], start=r"14\t  out\[i\] = blend")

    def test_stops_at_a_finding_that_is_made_once_a_group_has_ended(self) -> None:
        body = "event_t copy = async_work_group_copy(l, o, 1, 0);"
        source = self.write("k.cl", f"kernel void k(global int* o, local int* l, constant int* c) {{ {body} }}")
        self.check(["--check"], [("info program", "stopped")], sample("k:2,2,4,4", source=source))
        self.assertIn("[async-copy]", self.errors)

    def test_stops_at_a_failed_call_in_the_application(self) -> None:
        self.check(["--check", "--max-group-size", "8"], [], sample("sum"), start="in weft::test::Session::finish")


if __name__ == "__main__":
    unittest.main()
