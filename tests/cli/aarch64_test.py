"""The instructions that kernels get on AArch64. An emulator cannot show a missing fence, so this reads the assembly."""

import os
import re
import unittest

from support import CommandTest


@unittest.skipUnless(os.environ["BACK_END"] == "aarch64", "is for the AArch64 build")
class Instructions(CommandTest):
    def assembly(self, parameters: str, body: str, cpu: str = "neoverse-n1") -> str:
        source = f"#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k({parameters}) {{\n"
        source += f"const size_t i = get_global_id(0);\n{body}\n}}"
        return self.weft("compile", "--asm", self.write("k.cl", source), WEFT_CPU=cpu).stdout

    def orderings(self, body: str) -> set[str]:
        text = self.assembly("global int* p, global int* q, local int* l", body)
        return {" ".join(word.split()) for word in re.findall(r"(?m)^\s+(dmb\s+\w+|ldar|stlr|\w+al)\b", text)}

    def test_floats_are_fused_in_whole_registers(self) -> None:
        self.assertRegex(self.assembly("global float* p", "p[i] = p[i] * p[i] + 1;"), r"fmla\s+v\d+\.4s")

    def test_halves_are_native_where_the_cpu_has_them(self) -> None:
        kernel = "global half* p", "p[i] = p[i] * p[i];"
        self.assertRegex(self.assembly(*kernel), r"fmul\s+v\d+\.[48]h")
        self.assertNotRegex(self.assembly(*kernel, cpu="generic"), r"fmul\s+v\d+\.[48]h")

    def test_what_orders_global_memory_reaches_the_cpu(self) -> None:
        for body, expected in {
            "p[i] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); q[i] = 1;": "dmb ish",
            "p[i] = 1; write_mem_fence(CLK_GLOBAL_MEM_FENCE); q[i] = 1;": "dmb ish",
            "p[i] = 1; work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device); q[i] = 1;": "dmb ish",
            "p[i] = 1; ((volatile global int*)q)[i] = 1;": "dmb ish",
            "if (((volatile global int*)q)[i]) p[i] += 1;": "dmb ishld",
            "typedef struct { int flag, value; } S; S s = {1, 7}; p[i] = 1; ((volatile global S*)q)[i] = s;": "dmb ish",
            "typedef struct { int x[6]; } S; S s = ((volatile global S*)q)[i]; p[i] += s.x[p[0]];": "dmb ishld",
            "p[i] = atomic_xchg(q, 1);": "swpal",
            "p[i] = atomic_cmpxchg(q, 0, 1);": "casal",
            "p[i] = atomic_load((global atomic_int*)q);": "ldar",
        }.items():
            with self.subTest(body):
                self.assertIn(expected, self.orderings(body))

    def test_what_stays_within_a_group_does_not(self) -> None:
        body = "atomic_inc(l); mem_fence(CLK_LOCAL_MEM_FENCE); barrier(CLK_GLOBAL_MEM_FENCE); p[i] = *(volatile local int*)l;"
        self.assertEqual(self.orderings(body), set())


if __name__ == "__main__":
    unittest.main()
