"""Cases of reads, and the text in which their results are kept. tests/images/recording.hpp reads the same text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from reads import ORDERS, SHAPES, TYPES, Array, Reads

LEGEND = """\
# case API SHAPE ORDER TYPE WIDTH HEIGHT DEPTH LEVELS MASK BASE X_MODE Y_MODE Z_MODE FLAGS [BORDER_BITS...]
#   Channel i of the image, counting from 1 through all levels, holds the low bits of scramble(i) & MASK | BASE.
# X Y Z LEVEL [GRADIENTS...] = RESULT_BITS..."""


def scramble(numbers: Array) -> Array:
    for _ in range(3):
        numbers = numbers * np.uint32(0x9E3779B1)
        numbers ^= numbers >> np.uint32(15)
    return numbers


@dataclass(frozen=True)
class Case:
    api: str  # opencl or cuda
    shape: str
    order: str
    type: str
    size: tuple[int, ...]
    levels: int = 1
    bits: tuple[int, ...] = (0xFFFFFFFF, 0)  # the mask and the base of the legend
    modes: tuple[str, ...] = ("clamp",) * 3
    # pixels or normalized, nearest or linear, and any of miplinear, gradients, host (memory) and rows (at their centres)
    flags: str = "pixels,linear"
    border: tuple[int, ...] = ()

    def has(self, flag: str) -> bool:
        return flag in self.flags.split(",")

    @property
    def components(self) -> int:
        """How many are kept. CUDA gives a result the texture's channels only."""
        return ORDERS[self.order][1] if self.api == "cuda" else 4

    def texels(self) -> list[Array]:
        channels = 1 if self.type == "UNORM_INT_101010_2" else ORDERS[self.order][1]
        channel, levels, first = np.dtype(TYPES[self.type][1]), [], 1
        for level in range(self.levels):
            sides = [max(1, n >> level) if axis < SHAPES[self.shape][1] else n for axis, n in enumerate(self.size)]
            numbers = np.arange(first, first + np.prod(sides) * channels, dtype=np.uint32)
            words = scramble(numbers) & np.uint32(self.bits[0]) | np.uint32(self.bits[1])
            levels.append(words.astype(f"u{channel.itemsize}").view(channel).reshape(*sides[::-1], channels))
            first += len(numbers)
        return levels

    def reads(self, inputs: Array) -> Reads:
        """`inputs` has a row for each read: four coordinates, and then any gradients."""
        return Reads(self.shape, self.order, self.type, self.texels(), inputs[:, :4].copy(), self.modes,
                     self.has("normalized"), self.has("linear"), self.has("miplinear"),
                     np.array(self.border, np.uint32) if self.border else None,
                     inputs[:, 4:].copy() if self.has("gradients") else None, self.has("host"))


def in_hex(words: Iterable[int]) -> list[str]:
    return [f"{word:x}" for word in words]


def from_hex(words: Iterable[str]) -> tuple[int, ...]:
    return tuple(int(word, 16) for word in words)


def lines_of(case: Case, inputs: Array, results: Array) -> Iterator[str]:
    yield " ".join(["case", case.api, case.shape, case.order, case.type, *map(str, (*case.size, case.levels)),
                    *in_hex(case.bits), *case.modes, case.flags, *in_hex(case.border)])
    for numbers, result in zip(inputs, results[:, :case.components].tolist()):
        yield " ".join([*(str(number).removesuffix(".0") for number in numbers), "=", *in_hex(result)])


def parse(text: str) -> Iterator[tuple[Case, Array, Array]]:
    """Each case, with its inputs and the bits of its results."""
    for block in re.split("^case ", text, flags=re.MULTILINE)[1:]:
        head, *lines = block.splitlines()
        api, shape, order, channel_type, *words = head.split()
        case = Case(api, shape, order, channel_type, tuple(map(int, words[:3])), int(words[3]), from_hex(words[4:6]),
                    tuple(words[6:9]), words[9], from_hex(words[10:]))
        rows = [line.split("=") for line in lines]
        yield (case, np.array([row[0].split() for row in rows], np.float32),
               np.array([from_hex(row[1].split()) for row in rows], np.uint32))
