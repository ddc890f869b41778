"""Reads and shows the descriptors that a kernel's images and samplers point to."""

import struct
from typing import NamedTuple

import gdb
from weft_runtime import read

# In the order of their values, from CL_R, CL_SNORM_INT8 and CLK_ADDRESS_NONE.
ORDERS = (
    *("R", "A", "RG", "RA", "RGB", "RGBA", "BGRA", "ARGB", "INTENSITY", "LUMINANCE", "Rx", "RGx", "RGBx"),
    *("DEPTH", "DEPTH_STENCIL", "sRGB", "sRGBx", "sRGBA", "sBGRA", "ABGR"),
)
TYPES = (
    *("SNORM_INT8", "SNORM_INT16", "UNORM_INT8", "UNORM_INT16"),
    *("UNORM_SHORT_565", "UNORM_SHORT_555", "UNORM_INT_101010"),
    *("SIGNED_INT8", "SIGNED_INT16", "SIGNED_INT32", "UNSIGNED_INT8", "UNSIGNED_INT16", "UNSIGNED_INT32"),
    *("HALF_FLOAT", "FLOAT", "UNORM_INT24", "UNORM_INT_101010_2"),
)
ADDRESSING = ("NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT")


class Image(NamedTuple):
    """The start of ImageView, of abi/image_view.hpp. abi/descriptor_words.h explains the word."""

    word: int
    order: int
    type: int
    data: int
    row_pitch: int
    slice_pitch: int
    width: int
    height: int
    depth: int

    @staticmethod
    def of(value: gdb.Value) -> "Image":
        return Image(*read(int(value), "<3I12x3Q3i"))

    def texel(self, x: int, y: int, z: int) -> list[int | float]:
        """What a read without a sampler returns."""
        channels, encoding, bits = self.word & 7, self.word >> 3 & 7, self.word >> 6 & 63
        widths = [bits - 8 * (self.word >> 29 & 1), bits + (self.word >> 12 & 1), bits, bits][:channels]
        size = (sum(widths) + 7) // 8
        address = self.data + z * self.slice_pitch + y * self.row_pitch + x * size
        packed = int.from_bytes(bytes(read(address, f"{size}B")), "little")
        stored = []
        for width in widths:
            stored.append(decode(encoding, width, packed & ((1 << width) - 1)))
            packed >>= width
        if self.word >> 26 & 1:
            stored[:3] = map(linear_from_srgb, stored[:3])
        sources = stored + [0] * (4 - channels) + [0, 1]
        return [sources[self.word >> (13 + 3 * part) & 7] for part in range(4)]


def decode(encoding: int, bits: int, code: int) -> int | float:
    top = (1 << bits) - 1
    signed = code - (code >> (bits - 1) << bits)
    if encoding < 4:
        return (as_float(code / top), as_float(max(signed / (top >> 1), -1)), code, signed)[encoding]
    return float(struct.unpack("<e" if bits == 16 else "<f", code.to_bytes(bits // 8, "little"))[0])


def linear_from_srgb(value: float) -> float:
    return as_float(value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4)


def as_float(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])


def handle_name(value: gdb.Value) -> str:
    """Such as opencl_image2d_ro_t, for an image or a sampler."""
    kind = value.type.strip_typedefs()
    return (kind.target().name or "") if kind.code == gdb.TYPE_CODE_PTR else ""


def is_constant_sampler(value: gdb.Value) -> bool:
    """One of program scope, which is described by its bits."""
    return bool(value.type.code == gdb.TYPE_CODE_INT and value.type.name == "sampler_t")


class HandlePrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    @staticmethod
    def find(value: gdb.Value) -> "HandlePrinter | None":
        is_handle = handle_name(value).startswith(("opencl_image", "opencl_sampler"))
        return HandlePrinter(value) if is_handle or is_constant_sampler(value) else None

    def to_string(self) -> str:
        try:
            return self.image() if handle_name(self.value).startswith("opencl_image") else self.sampler()
        except (gdb.MemoryError, IndexError):
            return "<not set yet>"

    def image(self) -> str:
        image = Image.of(self.value)
        name = handle_name(self.value)
        axes = int(name[len("opencl_image")]) + ("array" in name)
        size = " x ".join(map(str, (image.width, image.height, image.depth)[:axes]))
        return f"<{size} CL_{ORDERS[image.order - 0x10B0]} CL_{TYPES[image.type - 0x10D0]}>"

    def sampler(self) -> str:
        word = int(self.value) if is_constant_sampler(self.value) else read(int(self.value), "<I")[0]
        modes = [ADDRESSING[bits >> 1 & 7] for bits in (word, word ^ word >> 8, word ^ word >> 16)]
        addressing = modes[0] if len(set(modes)) == 1 else "/".join(modes)
        coordinates = "TRUE" if word & 1 else "FALSE"
        filtering = "LINEAR" if word & 0x20 else "NEAREST"
        return f"CLK_NORMALIZED_COORDS_{coordinates} | CLK_ADDRESS_{addressing} | CLK_FILTER_{filtering}"
