"""The command on SPIR-V modules, with and without debug information."""

import subprocess
import unittest
from pathlib import Path

from support import CommandTest, sample

SOURCE = """void fill(int* out) {
  int answer = 42;
  out[1] = answer;
}
"""

# The source above, as a compiler describes it.
MODULE = """
OpCapability Addresses
OpCapability Kernel
%debug = OpExtInstImport "OpenCL.DebugInfo.100"
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k"
%path = OpString "{path}"
%fill = OpString "fill"
%answer = OpString "answer"
%intName = OpString "int"
OpName %out "out"
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%global = OpTypePointer CrossWorkgroup %uint
%local = OpTypePointer Workgroup %uint
%constant = OpTypePointer UniformConstant %uint
%private = OpTypePointer Function %uint
%signature = OpTypeFunction %void %global %local %constant
%c1 = OpConstant %uint 1
%c32 = OpConstant %uint 32
%c42 = OpConstant %uint 42
%file = OpExtInst %void %debug DebugSource %path
%unit = OpExtInst %void %debug DebugCompilationUnit 1 5 %file OpenCL_CPP
%int = OpExtInst %void %debug DebugTypeBasic %intName %c32 Signed
%type = OpExtInst %void %debug DebugTypeFunction FlagIsPublic %void
%function = OpExtInst %void %debug DebugFunction %fill %type %file 1 1 %unit %fill FlagIsPublic 1 %k
%variable = OpExtInst %void %debug DebugLocalVariable %answer %int %file 2 7 %function FlagIsLocal
%plain = OpExtInst %void %debug DebugExpression
%k = OpFunction %void None %signature
%out = OpFunctionParameter %global
%near = OpFunctionParameter %local
%fixed = OpFunctionParameter %constant
%entry = OpLabel
%slot = OpVariable %private Function
%scope = OpExtInst %void %debug DebugScope %function
OpLine %path 2 7
%declare = OpExtInst %void %debug DebugDeclare %variable %slot %plain
OpStore %slot %c42
OpLine %path 3 10
%value = OpLoad %uint %slot
%element = OpInBoundsPtrAccessChain %global %out %c1
OpStore %element %value
OpReturn
OpFunctionEnd
"""


class Spirv(CommandTest):
    def module(self, described: bool = True) -> Path:
        lines = MODULE.format(path=self.write("fill.cpp", SOURCE)).splitlines()
        text = "\n".join(line for line in lines if described or not ("%debug" in line or line.startswith("OpLine")))
        path = self.folder / "k.spv"
        subprocess.run(["spirv-as", "--target-env", "spv1.2", "-", "-o", path], input=text.encode(), check=True)
        return path

    def test_a_finding_has_the_line_of_the_source(self) -> None:
        errors = self.weft("check", *sample("k:1,1,4,4", source=self.module()), status=1).stderr
        self.assertIn("fill.cpp:3:10: error: writes element 1 of `out`, which has 1 [out-of-bounds]", errors)
        self.assertIn("out[1] = answer;", errors)

    def test_without_lines_a_finding_quotes_the_instruction(self) -> None:
        errors = self.weft("check", *sample("k:1,1,4,4", source=self.module(described=False)), status=1).stderr
        self.assertRegex(errors, r"input.spvasm:10: error: writes element 1 of `out`.*\n +10 \| OpStore %")
        self.assertIn("in kernel `k`", errors)

    def test_gdb_stops_at_a_line_and_prints_a_variable(self) -> None:
        application = sample("k:1,1,8,4", source=self.module())
        options = ["--batch", "--break", "fill.cpp:3", "--ex", "print answer"]
        output = self.weft("debug", *options, *application, HOME=str(self.folder)).stdout
        self.assertRegex(output, r"(?s)3\t  out\[1\] = answer;.*= 42\n")

    def test_a_capture_keeps_the_module_and_its_source(self) -> None:
        self.weft("capture", "--kernel", "k", "-o", "k.capture", *sample("k:1,1,4,4", source=self.module()))
        (self.folder / "fill.cpp").unlink()
        self.fails(1, "out[1] = answer;", "replay", "--check", "k.capture")

    def test_compiles_a_module(self) -> None:
        self.assertIn("kernel k has width", self.weft("compile", "--remarks", self.module()).stdout)
        damaged = self.folder / "damaged.spv"
        damaged.write_bytes(self.module().read_bytes()[:-4])
        self.fails(1, "has no OpFunctionEnd", "compile", damaged)

    def test_prepares_for_dpcpp_unless_the_user_has(self) -> None:
        shown = ["run", "--", "printenv", "SYCL_DEVICE_ALLOWLIST", "SYCL_DISABLE_PARALLEL_FOR_RANGE_ROUNDING"]
        self.assertEqual(self.weft(*shown).stdout, "\n1\n")
        self.assertEqual(self.weft(*shown, SYCL_DEVICE_ALLOWLIST="own").stdout, "own\n1\n")


if __name__ == "__main__":
    unittest.main()
