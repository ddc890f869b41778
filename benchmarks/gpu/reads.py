"""A batch of reads from one image, described so that both OpenCL and CUDA can make them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Each shape's OpenCL type, how many of its axes are filtered, and how many it has.
SHAPES = {"1D": (0x10F4, 1, 1), "1D_ARRAY": (0x10F5, 1, 2), "2D": (0x10F1, 2, 2), "2D_ARRAY": (0x10F3, 2, 3),
          "3D": (0x10F2, 3, 3), "BUFFER": (0x10F6, 1, 1)}
# Each channel order's OpenCL value and channels.
ORDERS = {"R": (0x10B0, 1), "A": (0x10B1, 1), "RG": (0x10B2, 2), "RA": (0x10B3, 2), "RGB": (0x10B4, 3),
          "RGBA": (0x10B5, 4), "BGRA": (0x10B6, 4), "ARGB": (0x10B7, 4), "INTENSITY": (0x10B8, 1),
          "LUMINANCE": (0x10B9, 1), "sRGBA": (0x10C1, 4)}
# Each channel type's OpenCL value and numpy type.
TYPES = {"SNORM_INT8": (0x10D0, "i1"), "SNORM_INT16": (0x10D1, "i2"), "UNORM_INT8": (0x10D2, "u1"),
         "UNORM_INT16": (0x10D3, "u2"), "SIGNED_INT8": (0x10D7, "i1"), "SIGNED_INT16": (0x10D8, "i2"),
         "SIGNED_INT32": (0x10D9, "i4"), "UNSIGNED_INT8": (0x10DA, "u1"), "UNSIGNED_INT16": (0x10DB, "u2"),
         "UNSIGNED_INT32": (0x10DC, "u4"), "HALF_FLOAT": (0x10DD, "f2"), "FLOAT": (0x10DE, "f4"),
         "UNORM_INT_101010_2": (0x10E0, "u4")}
# Each addressing mode's value in OpenCL and in CUDA.
MODES = {"clamp": (0x1131, 1), "border": (0x1132, 3), "wrap": (0x1133, 0), "mirror": (0x1134, 2)}


class RefusedError(Exception):
    """The runtime does not offer this image or this sampler."""


@dataclass
class Reads:
    shape: str
    order: str
    type: str
    levels: list[Array]  # the texels of each mip level, as [z][y][x][channel]; layers are the last axis in use
    at: Array  # four floats for each read: the coordinates, and in the last the level of detail
    modes: tuple[str, ...] = ("clamp",) * 3
    normalized: bool = False
    linear: bool = True
    mip_linear: bool = False
    border: Array | None = None  # four numbers of the type that reads return
    gradients: Array | None = None  # eight floats for each read, which replace its level of detail
    in_host_memory: bool = False

    @property
    def size(self) -> tuple[int, ...]:
        return self.levels[0].shape[2::-1]

    @property
    def result(self) -> str:
        """The suffix of the read_image function that suits the format."""
        return {"SIGNED": "i", "UNSIGNED": "ui"}.get(self.type.split("_")[0], "f")

    def blank_results(self) -> Array:
        return np.zeros(self.at.shape, np.uint32)
