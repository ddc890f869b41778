"""Makes SPIR-V modules of the random kernels."""
import subprocess

from case import LATER_MARK
from worker import PRELUDE

EXTENSIONS = "--spirv-ext=" + ",".join(f"+SPV_{name}" for name in (
    "KHR_bit_instructions", "KHR_integer_dot_product", "KHR_subgroup_rotate", "INTEL_subgroups",
    "EXT_shader_atomic_float_add", "EXT_shader_atomic_float_min_max"))


def output_of(command, given):
    done = subprocess.run(command, input=given, capture_output=True, check=False)
    return done.stdout if done.returncode == 0 else None


def module_of(source, level, translator=None):
    """By Clang's own back end, or by Khronos' llvm-spirv. None if they cannot make one."""
    clang = ["clang-22", "-cl-std=CL3.0" if LATER_MARK in source else "-cl-std=CL1.2", f"-O{level}", "-w",
             "-fno-strict-aliasing", "-fno-strict-float-cast-overflow", "-fno-crash-diagnostics",
             "-c", "-xcl", "-", "-o", "-"]
    text = (PRELUDE + source).encode()
    if not translator:
        return output_of([*clang, "--target=spirv64", "-mllvm", EXTENSIONS], text)
    bitcode = output_of([*clang, "--target=spir64", "-emit-llvm"], text)
    return bitcode and output_of([translator, EXTENSIONS + ",+SPV_INTEL_arbitrary_precision_integers"], bitcode)
