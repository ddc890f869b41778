"""Kernels in styles that the main suite lacks. Each workload's kernel is other_styles/<its name>.cl."""

from pathlib import Path

import numpy as np
from workload import Buffer, Image, Launch, f32, i32, picture, result, result_image, uniform

KERNELS = Path(__file__).with_suffix("")
MILLION = 1 << 20
u8, u32 = np.uint8, np.uint32


def floats(count: int, seed: int = 1) -> Buffer:
    return Buffer(uniform(count, seed=seed))


def octets(count: int, seed: int = 1) -> Buffer:
    return Buffer(uniform(count, 0, 256, u8, seed))


def unorm8(height: int, width: int, order: str = "RGBA") -> Image:
    return Image(picture((height, width, len(order)), u8), order, "UNORM_INT8")


def rgba8_result(height: int, width: int) -> Image:
    return result_image((height, width, 4), u8, "RGBA", "UNORM_INT8")


def compute_float8_polynomial(cl: Path) -> Launch:
    return Launch(cl, (MILLION // 8,), None, [floats(MILLION), result(MILLION)])


def compute_particles(cl: Path) -> Launch:
    return Launch(cl, (MILLION // 4,), None, [floats(2 * MILLION), f32(0.1), result(2 * MILLION)])


def compute_heat3d(cl: Path) -> Launch:
    return Launch(cl, (128, 128, 128), (8, 8, 4), [floats(2 * MILLION), result(2 * MILLION), i32(128)])


def compute_rgb_to_grey(cl: Path) -> Launch:
    count = 4 * MILLION - 37
    return Launch(cl, (4 * MILLION,), (256,), [octets(3 * count), i32(count), result(count, u8)])


def compute_grey_to_rgb(cl: Path) -> Launch:
    return Launch(cl, (2 * MILLION,), None, [octets(2 * MILLION), result(6 * MILLION, u8)])


def compute_blend(cl: Path) -> Launch:
    return Launch(cl, (MILLION,), None, [octets(4 * MILLION), octets(4 * MILLION, 2), result(4 * MILLION, u8)])


def compute_box_filter(cl: Path) -> Launch:
    args = [octets(1001 * 999), i32(1001), i32(999), i32(2), result((999, 1001), u8)]
    return Launch(cl, (1008, 1008), (16, 16), args)


def compute_narrow_groups(cl: Path) -> Launch:
    return Launch(cl, (1024, 1024), (2, 2), [floats(MILLION), i32(1024), result(MILLION)])


def compute_flat_index(cl: Path) -> Launch:
    return Launch(cl, (1500 * 1001,), None, [floats(1500 * 1001), floats(1500, 2), i32(1001), result(1500 * 1001)])


def compute_matmul(cl: Path) -> Launch:
    return Launch(cl, (400, 400), None, [floats(400 * 400), floats(400 * 400, 2), i32(400), result(400 * 400)])


def compute_matvec(cl: Path) -> Launch:
    return Launch(cl, (2000,), None, [floats(2000 * 2000), floats(2000, 2), i32(2000), result(2000)])


def compute_chunks(cl: Path) -> Launch:
    return Launch(cl, (256,), None, [floats(2 * MILLION), i32(2 * MILLION // 256), result(2 * MILLION)])


def compute_grid_stride(cl: Path) -> Launch:
    return Launch(cl, (8192,), (128,), [floats(2 * MILLION), floats(2 * MILLION, 2), i32(2 * MILLION), result(64)])


def compute_search(cl: Path) -> Launch:
    args = [Buffer(np.sort(uniform(50_000))), i32(50_000), floats(MILLION // 4, 2), result(MILLION // 4, i32)]
    return Launch(cl, (MILLION // 4,), None, args)


def compute_monte_carlo(cl: Path) -> Launch:
    return Launch(cl, (16384,), None, [i32(256), result(16384, i32)])


def compute_count(cl: Path) -> Launch:
    return Launch(cl, (MILLION,), None, [floats(MILLION), Buffer(np.zeros(1, i32)), result(MILLION, i32)])


def compute_kmeans(cl: Path) -> Launch:
    args = [floats(65536 * 12), floats(16 * 12, 2), i32(12), i32(16), result(65536, i32)]
    return Launch(cl, (65536,), (256,), args)


def compute_median(cl: Path) -> Launch:
    return Launch(cl, (1000, 1000), None, [floats(1000 * 1000), i32(1000), result((1000, 1000))])


def compute_crc(cl: Path) -> Launch:
    words, table = (Buffer(uniform(count, 0, 1 << 32, u32)) for count in (MILLION, 256))
    return Launch(cl, (MILLION // 8,), None, [words, table, result(MILLION // 8, u32)])


def compute_butterfly(cl: Path) -> Launch:
    return Launch(cl, (MILLION // 2,), None, [floats(2 * MILLION), i32(256), result(2 * MILLION)])


def image_downsample(cl: Path) -> Launch:
    return Launch(cl, (960, 544), (16, 16), [unorm8(1080, 1918), rgba8_result(540, 959)])


def image_erode(cl: Path) -> Launch:
    source = Image(picture((720, 1280, 1), u8), "R", "UNSIGNED_INT8")
    return Launch(cl, (1280, 720), None, [source, result_image((720, 1280, 1), u8, "R", "UNSIGNED_INT8")])


def image_flow(cl: Path) -> Launch:
    flow = Image(picture((720, 1280, 4), f32), "RGBA", "FLOAT")
    return Launch(cl, (1280, 720), None, [unorm8(720, 1280), flow, rgba8_result(720, 1280)])


def image_layers(cl: Path) -> Launch:
    layers = Image(picture((16, 500, 500, 1), np.uint16), "R", "UNORM_INT16", "IMAGE2D_ARRAY")
    return Launch(cl, (500, 500), None, [layers, result((500, 500))])


def image_transpose(cl: Path) -> Launch:
    return Launch(cl, (1080, 1920), None, [unorm8(1080, 1920), rgba8_result(1920, 1080)])


def image_yuv(cl: Path) -> Launch:
    return Launch(cl, (1920, 1080), None, [unorm8(1080, 1920, "R"), unorm8(540, 960), rgba8_result(1080, 1920)])
