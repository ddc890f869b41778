"""What is recorded: a survey of each API, and the few cases that the tests keep."""

import itertools
import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from reads import MODES, SHAPES, TYPES, Array
from recording import Case

SIZES = {"1D": (53, 1, 1), "1D_ARRAY": (21, 3, 1), "2D": (23, 17, 1), "2D_ARRAY": (11, 7, 3), "3D": (11, 7, 6),
         "BUFFER": (24, 1, 1)}
SAMPLED = [shape for shape in SIZES if shape != "BUFFER"]
FILTERED = ["UNORM_INT8", "UNORM_INT16", "SNORM_INT8", "SNORM_INT16", "HALF_FLOAT", "FLOAT"]
FORMATS = [*(("RGBA", name) for name in FILTERED), ("sRGBA", "UNORM_INT8")]
LARGE = [("1D", (16384, 1, 1)), ("2D", (1920, 1080, 1)), ("2D", (8192, 99, 1)), ("2D", (99, 8193, 1)),
         ("3D", (301, 5, 2048)), ("3D", (2047, 130, 3))]
THIN = [("1D", (1, 1, 1)), ("2D", (1, 5, 1)), ("2D", (2, 2, 1)), ("3D", (3, 1, 2))]
# The mask and the base that give each kind of texel, as floats and as halves.
TEXELS = {"wide": {"FLOAT": (0x87FFFFFF, 0x38000000), "HALF_FLOAT": (0xBFFF, 0)},
          "alike": {"FLOAT": (0x00FFFFFF, 0x3F000000), "HALF_FLOAT": (0x07FF, 0x3800)},
          "tiny": {"FLOAT": (0x81FFFFFF, 0), "HALF_FLOAT": (0x87FF, 0)},
          "infinite": {"FLOAT": (0x83C00000, 0x7C000000), "HALF_FLOAT": (0x9E00, 0x6000)}}


def case(api: str, shape: str, order: str, channel_type: str, mode: str = "clamp", *, texels: str = "wide",
         flags: str = "", size: tuple[int, ...] = (), levels: int = 1) -> Case:
    """`mode` is one addressing mode, or three."""
    flags = flags or ("pixels,linear" if mode in ("clamp", "border") else "normalized,linear")
    return Case(api, shape, order, channel_type, size or SIZES[shape], levels,
                TEXELS[texels].get(channel_type, (0xFFFFFFFF, 0)), tuple(mode.split() * 3)[:3], flags)


def colored(plain: Case) -> Case:
    color = np.array([7, 300, 70000, -5], "i4") if "SIGNED" in plain.type else np.array([0.3337, -0.45, 1.7, 0.5], "f4")
    return replace(plain, border=tuple(color.view("u4").tolist()))


def opencl_survey() -> Iterator[Case]:
    for shape, (order, name), mode in itertools.product(SAMPLED, FORMATS, MODES):
        yield case("opencl", shape, order, name, mode)
    for shape, name, texels in itertools.product(SAMPLED, FILTERED[-2:], ["alike", "tiny", "infinite"]):
        yield case("opencl", shape, "RGBA", name, texels=texels)
    for (order, name), mode in itertools.product(FORMATS, MODES):
        yield case("opencl", "2D", order, name, mode, flags="normalized,linear,rows")
    for order, name in itertools.product(["R", "A", "RG", "RA", "BGRA", "ARGB", "INTENSITY", "LUMINANCE"], FILTERED):
        yield case("opencl", "2D", order, name, "border")
    for (shape, size), mode, how in itertools.product(LARGE + THIN, MODES, ["linear", "nearest"]):
        yield case("opencl", shape, "R", "UNORM_INT16", mode, flags=f"normalized,{how}", size=size)


def cuda_survey() -> Iterator[Case]:
    for shape, (order, name) in itertools.product(["1D", "2D", "3D"], FORMATS):
        yield colored(case("cuda", shape, order, name, "border"))
        yield case("cuda", shape, order, name, "wrap border mirror")
    for shape, mode in itertools.product(SAMPLED, MODES):
        yield case("cuda", shape, "RGBA", "UNORM_INT_101010_2", mode)
    filters = ["linear,miplinear", "linear", "nearest,miplinear", "nearest"]
    for shape, (order, name), (how, mode) in itertools.product(SAMPLED, FORMATS, zip(filters, MODES)):
        yield case("cuda", shape, order, name, mode, flags=f"normalized,{how}", levels=3)
    for shape, how in itertools.product(["1D", "2D", "3D"], filters[:2]):
        yield case("cuda", shape, "RGBA", "UNORM_INT8", flags=f"normalized,{how},gradients", levels=3)
    for name, order in itertools.product(list(TYPES)[:-1], ["R", "RG", "RGBA"]):
        yield colored(case("cuda", "2D", order, name, "border", flags="pixels,nearest"))


def image_tests() -> Iterator[Case]:
    modes = itertools.cycle(MODES)
    for order, name in FORMATS:
        yield case("opencl", "2D", order, name, next(modes))
        yield case("opencl", "3D", order, name, next(modes))
        yield case("opencl", "3D", order if order == "sRGBA" else "R", name, size=(3, 3, 3))
    for (shape, name), texels in itertools.product([("2D", "FLOAT"), ("3D", "FLOAT"), ("2D", "HALF_FLOAT")], TEXELS):
        if texels != "wide":
            yield case("opencl", shape, "RG", name, texels=texels)
    for name, texels in [("FLOAT", "alike"), ("FLOAT", "wide"), ("UNORM_INT8", "wide")]:
        yield case("opencl", "2D", "R", name, "border", texels=texels, flags="pixels,linear,rows", size=(5, 4, 1))
    yield case("opencl", "1D", "LUMINANCE", "FLOAT", "border", texels="alike")
    yield case("opencl", "1D_ARRAY", "BGRA", "UNORM_INT8", "mirror")
    yield case("opencl", "2D_ARRAY", "RA", "SNORM_INT16", "wrap")
    yield case("opencl", "2D", "sRGBA", "UNORM_INT8", "border", flags="pixels,nearest")
    for (shape, size), how in itertools.product(LARGE[1:4] + THIN[1::2], ["linear", "nearest"]):
        yield case("opencl", shape, "R", "UNORM_INT16", next(modes), flags=f"normalized,{how}", size=size)
    yield case("cuda", "2D", "RGBA", "UNORM_INT_101010_2")
    for shape, name, how in [("2D", "UNORM_INT8", "linear,miplinear"), ("3D", "UNORM_INT16", "linear,miplinear"),
                             ("2D", "FLOAT", "linear,miplinear"), ("1D", "HALF_FLOAT", "nearest,miplinear"),
                             ("2D_ARRAY", "SNORM_INT8", "linear")]:
        yield case("cuda", shape, "RG", name, next(modes), flags=f"normalized,{how}", levels=3)
    yield case("cuda", "3D", "R", "UNORM_INT8", flags="normalized,linear,gradients", levels=3)


def texture_tests() -> Iterator[Case]:
    """At least one for each row of the porting table in docs/textures.md that reads a texture."""
    for mode in MODES:
        yield case("cuda", "2D", "R", "FLOAT", mode, flags="normalized,linear")
        yield case("cuda", "1D", "R", "FLOAT", mode, flags="pixels,nearest", size=(7, 1, 1))
    yield case("cuda", "3D", "RGBA", "UNORM_INT8", "wrap border mirror")
    yield case("cuda", "2D", "RGBA", "UNORM_INT8", flags="pixels,linear,host", size=(128, 4, 1))
    yield case("cuda", "1D", "RG", "SNORM_INT16", "mirror")
    yield case("cuda", "2D", "RG", "SIGNED_INT16", "wrap", flags="normalized,nearest")
    yield case("cuda", "3D", "RGBA", "SIGNED_INT32", "border", flags="pixels,nearest")
    for order, name in [("R", "FLOAT"), ("RGBA", "HALF_FLOAT"), ("RGBA", "UNORM_INT8"), ("RG", "SNORM_INT16")]:
        yield colored(case("cuda", "2D", order, name, "border", size=(3, 3, 1)))
        yield case("cuda", "BUFFER", order, name, flags="pixels,nearest")
    for order, name in [("RGBA", "UNSIGNED_INT8"), ("RG", "SIGNED_INT16"), ("RGBA", "SIGNED_INT32")]:
        yield colored(case("cuda", "2D", order, name, "border", flags="pixels,nearest", size=(3, 3, 1)))
        yield case("cuda", "BUFFER", order, name, flags="pixels,nearest,host")


def inputs_for(reads: Case, count: int) -> Array:
    """A quarter of the reads lie on quarters of texels, where sums tie, and another near a step of the weights."""
    random = np.random.RandomState(zlib.crc32(repr(reads).encode()))
    _, dimensions, axes = SHAPES[reads.shape]
    inputs = np.zeros((count, 12 if reads.has("gradients") else 4))
    for axis, side in enumerate(reads.size[:axes]):
        scale = side if reads.has("normalized") and axis < dimensions else 1
        margin = 1.3 * side if reads.modes[axis] in ("wrap", "mirror") else 4 if reads.shape == "BUFFER" else 1
        at = random.uniform(-margin, side + margin, count)
        at[0::4] = np.round(at[0::4] * 4) / 4
        at[1::4] = (np.floor(at[1::4] * 256) + 0.5) / 256 if reads.has("linear") else np.round(at[1::4])
        at[1::4] += random.uniform(-3e-7, 3e-7, len(at[1::4])) * scale
        if axis == 1 and reads.has("rows"):
            at = np.floor(at) + 0.5
        inputs[:, axis] = (np.floor(at) if reads.shape == "BUFFER" else at) / scale
    if reads.has("gradients"):
        inputs[:, 4:] = random.uniform(-3, 3, (count, 8)) / np.tile([*reads.size, np.inf], 2)
    elif reads.levels > 1:
        inputs[:, 3] = random.uniform(-0.3, reads.levels - 0.7, count)
    return inputs.astype(np.float32)


# Each suite's cases, and the number of reads in each.
SUITES = {"opencl": (opencl_survey, 1024), "cuda": (cuda_survey, 1024), "image-tests": (image_tests, 16),
          "texture-tests": (texture_tests, 16)}
