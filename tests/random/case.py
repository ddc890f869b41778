"""A kernel with all that is needed to launch it, and its form as a file."""
import array
import functools
import json
import math
import random
import struct
from dataclasses import asdict, dataclass

LAUNCHES = 3  # with other data each time, which costs no further compilation
POOL_BYTES = 1 << 18
LATER_MARK = "// OpenCL C 3.0\n"
FILE_MARK = "// launch: "


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    size: list
    local: list
    offset: list
    arguments: dict

    def to_text(self, remarks):
        launch = {key: value for key, value in asdict(self).items() if key != "source"}
        comments = "".join(f"// {line}\n" for remark in remarks for line in remark.splitlines())
        return f"{comments}{FILE_MARK}{json.dumps(launch)}\n{self.source}"

    @staticmethod
    def from_text(text):
        launch, source = text.split(FILE_MARK, 1)[1].split("\n", 1)
        return Case(source=source, **json.loads(launch))

    def contents(self, parameter, launch):
        """The bytes that a buffer, image or struct starts with."""
        argument = self.arguments[parameter]
        size = argument.get("bytes") or argument["texel"] * math.prod(argument["size"])
        draw = random.Random(f"{self.name} {parameter} {launch}")
        if argument["contents"] == "zeros":
            return bytes(size)
        if argument["contents"] == "permutation":
            return array.array("I", draw.sample(range(size // 4), size // 4)).tobytes()
        start = draw.randrange(0, POOL_BYTES - size + 1, 8)
        return pool(argument["contents"])[start:start + size]


@functools.cache
def pool(contents):
    draw = random.Random(contents)
    if contents == "words":
        words = (draw.getrandbits(32) >> draw.choice([0, 0, 8, 20, 28]) for _ in range(POOL_BYTES // 4))
        return array.array("I", words).tobytes()
    code = {"whole floats": "f", "whole halves": "e"}[contents]
    count = POOL_BYTES // struct.calcsize(code)
    return struct.pack(f"{count}{code}", *draw.choices(range(-31, 32), k=count))
