"""Kernels that use halves, sub-groups, group functions and generic pointers. Each is modern/<its name>.cl."""

from pathlib import Path

import numpy as np
from workload import Buffer, Launch, Shape, f32, i32, result, uniform

KERNELS = Path(__file__).with_suffix("")
MILLION = 1 << 20
f16, u32 = np.float16, np.uint32


def launch(cl: Path, size: Shape, group: Shape | None, *args: object) -> Launch:
    return Launch(cl, size, group, args, "-cl-std=CL3.0")


def floats(shape: Shape | int, seed: int = 1) -> Buffer:
    return Buffer(uniform(shape, seed=seed))


def halves(shape: Shape | int, seed: int = 1) -> Buffer:
    return Buffer(uniform(shape, -1, 1, f16, seed))


def words(count: int, high: int) -> Buffer:
    return Buffer(uniform(count, 0, high, u32))


def compute_half_activation(cl: Path) -> Launch:
    return launch(cl, (MILLION,), None, halves(MILLION), halves(MILLION, 2), result(MILLION, f16))


def compute_half_depthwise(cl: Path) -> Launch:
    n = 512
    return launch(cl, (n, n), (16, 8), halves((n + 2, n + 2, 4)), halves((9, 4), 2), result((n, n, 4), f16), i32(n))


def compute_quantized_rows(cl: Path) -> Launch:
    rows, columns = 2048, 4096
    args = words(rows * columns // 8, 1 << 31), halves(rows * columns // 32), floats(columns), result(rows)
    return launch(cl, (rows * 32,), (64,), *args, i32(columns))


def compute_shuffle_gemm(cl: Path) -> Launch:
    n = 512
    return launch(cl, (n, n // 8), (16, 4), floats((n, n)), floats((n, n), 2), result((n, n)), i32(n))


def compute_shuffle_sort(cl: Path) -> Launch:
    return launch(cl, (2 * MILLION,), (128,), words(2 * MILLION, 1 << 30), result(2 * MILLION, u32))


def compute_ballot_compact(cl: Path) -> Launch:
    return launch(cl, (2 * MILLION,), (256,), floats(2 * MILLION), result(2 * MILLION), f32(0.4))


def compute_group_softmax(cl: Path) -> Launch:
    rows, columns = 2048, 1024
    return launch(cl, (rows * 256,), (256,), floats((rows, columns)), result((rows, columns)), i32(columns))


def compute_group_scan(cl: Path) -> Launch:
    return launch(cl, (2 * MILLION,), (256,), words(2 * MILLION, 100), result(2 * MILLION, u32))


def compute_generic_smooth(cl: Path) -> Launch:
    return launch(cl, (MILLION,), (128,), floats(MILLION + 16), floats(9, 2), result(MILLION))


def compute_generic_particles(cl: Path) -> Launch:
    n = 1 << 16
    return launch(cl, (n,), (64,), floats((n, 8)), floats((16, 8), 2), result((n, 8)))
