"""gdb commands for OpenCL kernels that run on Weft. `weft debug` loads this file; so can `source` in any gdb."""

import atexit
import os
import re
import shutil
import struct
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import gdb  # type: ignore


def read(address: int, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, gdb.selected_inferior().read_memory(address, struct.calcsize(layout)))


def triple(numbers: Sequence[int | float]) -> str:
    return "(" + ", ".join(f"{n:.9g}" if isinstance(n, float) else str(n) for n in numbers) + ")"


def integers(expressions: Sequence[str]) -> list[int]:
    """Evaluates each; a vector gives all of its components."""
    numbers = []
    for expression in expressions:
        value = gdb.parse_and_eval(expression)
        kind = value.type.strip_typedefs()
        is_vector = kind.code == gdb.TYPE_CODE_ARRAY
        numbers += [int(value[i]) for i in range(kind.range()[1] + 1)] if is_vector else [int(value)]
    return numbers


def inverts_and() -> bool:
    """gdb 13 gets && the wrong way round in OpenCL C."""
    return bool(gdb.execute("with language opencl -- output 1 && 1", to_string=True) == "0")


def without_and(tokens: Iterator[str]) -> str:
    """Rewrites `a && b` as `!(!(a) || !(b))`, up to the bracket that closes this level."""
    done, operands = "", [""]

    def conjunction() -> str:
        negated = " || ".join(f"!({operand.strip()})" for operand in operands)
        return operands[0] if len(operands) == 1 else f"!({negated})"

    for token in tokens:
        if token in (")", "]"):
            return done + conjunction() + token
        if token == "&&":
            operands.append("")
        elif token in ("||", "?", ":", ","):
            done, operands = done + conjunction() + token, [""]
        else:
            operands[-1] += token + (without_and(tokens) if token in ("(", "[") else "")
    return done + conjunction()


class WorkItem:
    """DebugState, of debug_runtime.cpp, from its fifth word on."""

    QUERIES = ("global_id", "local_id", "group_id", "global_size", "local_size", "num_groups", "global_offset")

    def __init__(self, state: int) -> None:
        self.thread, self.kernel, self.dimensions, *words = read(state + 32, "<24Q")
        self.answers = {query: words[3 * i : 3 * i + 3] for i, query in enumerate(self.QUERIES)}

    def show(self, query: str) -> str:
        return triple(self.answers[query][: self.dimensions])


class Runtime:
    """The library in the debugged process, and the choice of a work-item."""

    GUARD = "$_weft_chosen()"
    TOKEN = re.compile(r"""(['"])(?:\\.|.)*?\1|&&|\|\||::|.""")

    def __init__(self) -> None:
        self.state = 0
        self.choice: list[int] = []
        self.mends_conditions = inverts_and()
        gdb.events.new_objfile.connect(self.on_new_code)
        gdb.events.clear_objfiles.connect(self.forget)
        gdb.events.exited.connect(self.forget)
        gdb.events.breakpoint_created.connect(self.guard)
        gdb.events.breakpoint_modified.connect(self.guard)

    def on_new_code(self, event: gdb.NewObjFileEvent) -> None:
        if not event.new_objfile.filename.startswith("<in-memory"):
            return
        try:
            self.state = int(gdb.execute("with language c -- output (long) &weft_debug_state", to_string=True))
        except gdb.error:
            return  # some other compiler's code
        self.send_choice()

    def forget(self, _event: object) -> None:
        self.state = 0

    def running(self) -> WorkItem | None:
        item = WorkItem(self.state) if self.state else None
        return item if item and item.thread else None

    def require_running(self) -> WorkItem:
        item = self.running()
        if not item:
            raise gdb.GdbError("No kernel is running.")
        return item

    def choose(self, global_id: list[int]) -> None:
        self.choice = global_id
        self.send_choice()
        for point in gdb.breakpoints():
            self.guard(point)

    def send_choice(self) -> None:
        if self.state:
            words = struct.pack("<4Q", bool(self.choice), *(self.choice or [0, 0, 0]))
            gdb.selected_inferior().write_memory(self.state, words)

    def guard(self, point: gdb.Breakpoint) -> None:
        """The runtime keeps other groups away from breakpoints. This keeps the rest of the chosen group from stopping."""
        # Setting the condition of a pending breakpoint would lose the one that it was made with.
        if point.pending or not point.visible or point.location == StopAtFinding.HOOK:
            return
        condition = point.condition or ""
        if condition.startswith(self.GUARD):
            condition = condition.removeprefix(self.GUARD).removeprefix(" ? !!(").removesuffix(") : 0")
        if self.mends_conditions:
            condition = without_and(token[0] for token in self.TOKEN.finditer(condition))
        if self.choice:
            condition = f"{self.GUARD} ? !!({condition}) : 0" if condition else self.GUARD
        if condition != (point.condition or ""):
            point.condition = condition or None

    def may_stop(self) -> bool:
        item = self.running()
        return not item or item.thread != gdb.selected_thread().ptid[1] or item.answers["global_id"] == self.choice


class Image(NamedTuple):
    """The start of ImageView, of core/image_view.hpp. core/descriptor_words.h explains the word."""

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
        size = (channels * bits + 7) // 8
        address = self.data + z * self.slice_pitch + y * self.row_pitch + x * size
        packed = int.from_bytes(bytes(read(address, f"{size}B")), "little")
        stored = []
        for channel in range(channels):
            width = bits + (channel == 1 and self.word >> 12 & 1)
            stored.append(decode(encoding, width, packed & ((1 << width) - 1)))
            packed >>= width
        sources = stored + [0] * (4 - channels) + [0, 1]
        return [sources[self.word >> (13 + 3 * part) & 7] for part in range(4)]


def decode(encoding: int, bits: int, code: int) -> int | float:
    top = (1 << bits) - 1
    signed = code - (code >> (bits - 1) << bits)
    if encoding < 4:
        return (as_float(code / top), as_float(max(signed / (top >> 1), -1)), code, signed)[encoding]
    return float(struct.unpack("<e" if bits == 16 else "<f", code.to_bytes(bits // 8, "little"))[0])


def as_float(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])


def handle_name(value: gdb.Value) -> str:
    """Such as opencl_image2d_ro_t, for an image or a sampler."""
    kind = value.type.strip_typedefs()
    return (kind.target().name or "") if kind.code == gdb.TYPE_CODE_PTR else ""


class HandlePrinter:
    # In the order of their values, from CL_R and from CL_SNORM_INT8.
    ORDERS = "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx DEPTH".split()
    TYPES = """SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010 SIGNED_INT8
        SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT""".split()
    ADDRESSING = "NONE CLAMP_TO_EDGE CLAMP REPEAT MIRRORED_REPEAT".split()

    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    @staticmethod
    def find(value: gdb.Value) -> "HandlePrinter | None":
        return HandlePrinter(value) if handle_name(value).startswith(("opencl_image", "opencl_sampler")) else None

    def to_string(self) -> str:
        try:
            return self.sampler() if handle_name(self.value) == "opencl_sampler_t" else self.image()
        except (gdb.MemoryError, IndexError):
            return "<not set yet>"

    def image(self) -> str:
        image = Image.of(self.value)
        name = handle_name(self.value)
        axes = int(name[len("opencl_image")]) + ("array" in name)
        size = " x ".join(map(str, (image.width, image.height, image.depth)[:axes]))
        return f"<{size} CL_{self.ORDERS[image.order - 0x10B0]} CL_{self.TYPES[image.type - 0x10D0]}>"

    def sampler(self) -> str:
        (word,) = read(int(self.value), "<I")
        modes = [self.ADDRESSING[bits >> 1 & 7] for bits in (word, word ^ word >> 8, word ^ word >> 16)]
        addressing = modes[0] if len(set(modes)) == 1 else "/".join(modes)
        coordinates = "TRUE" if word & 1 else "FALSE"
        filtering = "LINEAR" if word & 0x20 else "NEAREST"
        return f"CLK_NORMALIZED_COORDS_{coordinates} | CLK_ADDRESS_{addressing} | CLK_FILTER_{filtering}"


class Command(gdb.Command):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__("weft " + name, gdb.COMMAND_USER, gdb.COMPLETE_EXPRESSION)

    def invoke(self, text: str, _from_terminal: bool) -> None:
        self.dont_repeat()
        try:
            self.run(self.split(text))
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None

    def split(self, text: str) -> list[str]:
        return text.replace(",", " ").split()

    def run(self, words: list[str]) -> None:
        raise NotImplementedError


class Weft(gdb.Command):  # type: ignore[misc]
    """Commands for OpenCL kernels.
    A program's source is input.cl, and gdb's own commands work on it: `break input.cl:12`, `break blur`, `next`.
    Expressions may use get_global_id(0) and its like: `break blur if get_local_id(0) == 3`."""


class Start(Command):
    """Stop at the first line of the next kernel."""

    def run(self, words: list[str]) -> None:
        gdb.execute("tbreak weft_kernel", to_string=True)


class Break(Command):
    """Set a breakpoint in a kernel, which need not be built yet.
    Usage: weft break LINE|FUNCTION|FILE:LINE [if CONDITION]
    Unlike with `break`, LINE is in input.cl, and FUNCTION matches no C++ function in a class or a namespace."""

    def split(self, text: str) -> list[str]:
        return text.split(maxsplit=1)

    def run(self, words: list[str]) -> None:
        if not words:
            raise gdb.GdbError("Name a line or a function.")
        place = ("input.cl:" if words[0].isdecimal() else "") + " ".join(words)
        gdb.execute(f"break -qualified {place}", to_string=True)
        print(f"Breakpoint {gdb.breakpoints()[-1].number} at {place}.")


class ChooseItem(Command):
    """Stop only in the work-item with this global id.
    Usage: weft item X [Y [Z]]
    It holds for every breakpoint and watchpoint. `weft item all` ends it."""

    def run(self, words: list[str]) -> None:
        if words:
            global_id = [] if words == ["all"] else integers(words)
            if len(global_id) > 3 or any(not 0 <= part < 1 << 64 for part in global_id):
                raise gdb.GdbError("Give one to three global ids, or `all`.")
            runtime.choose(global_id and (global_id + [0, 0])[:3])
        print(f"Stopping only in work-item {triple(runtime.choice)}." if runtime.choice else "Stopping in any work-item.")


class ShowIds(Command):
    """Show the current work-item's ids."""

    def run(self, words: list[str]) -> None:
        item = runtime.require_running()
        name = gdb.Value(item.kernel).cast(gdb.lookup_type("char").pointer()).string()
        offset = f", offset {item.show('global_offset')}" if any(item.answers["global_offset"]) else ""
        print(f"kernel {name}")
        print(f"global {item.show('global_id')} of {item.show('global_size')}{offset}")
        print(f"local  {item.show('local_id')} of {item.show('local_size')}")
        print(f"group  {item.show('group_id')} of {item.show('num_groups')}")


class ShowTexel(Command):
    """Print a texel as r, g, b and a.
    Usage: weft texel IMAGE X [Y [Z]]
    The coordinates are integer expressions without spaces, or one vector. An array's layer comes last."""

    def run(self, words: list[str]) -> None:
        place = integers(words[1:])
        if not place:
            raise gdb.GdbError("Usage: weft texel IMAGE X [Y [Z]]")
        value = gdb.parse_and_eval(words[0])
        if not handle_name(value).startswith("opencl_image"):
            raise gdb.GdbError(f"{words[0]} is not an image.")
        image = Image.of(value)
        x, y, z = (place + [0, 0])[:3]
        if not (0 <= x < image.width and 0 <= y < image.height and 0 <= z < image.depth):
            raise gdb.GdbError(f"{triple(place)} is outside {words[0]}, which is {value}.")
        print(f"{words[0]}{triple(place)} = {triple(image.texel(x, y, z))}")


class StopAtFinding(Command):
    """Stop at each new finding of the checker, in the code that it is about.
    It switches the checker on, which takes effect at the next `run`."""

    HOOK = "weft_on_finding"

    def run(self, words: list[str]) -> None:
        if "not defined" in gdb.execute("show environment WEFT_CHECK", to_string=True):
            gdb.execute("set environment WEFT_CHECK 1")
        gdb.execute(f"break {self.HOOK}", to_string=True)
        gdb.breakpoints()[-1].commands = "silent\npython leave_checker()"


def leave_checker() -> None:
    """Finishes the checker's frames, up to the kernel or, for a finding about a call, the application."""
    inner = gdb.newest_frame()
    while (caller := inner.older()) and any(
        name in os.path.basename(gdb.solib_name(caller.pc()) or "") for name in ("libweft", "libOpenCL")
    ):
        inner = caller
    inner.select()
    gdb.execute("finish" if caller else "frame")


class Query(gdb.Function):  # type: ignore[misc]
    """The current work-item's answer to the OpenCL function of this name."""

    def __init__(self, query: str) -> None:
        super().__init__("_weft_" + query)
        self.query = query
        gdb.execute(f"macro define get_{query}(dimension) $_weft_{query}(dimension)")

    def invoke(self, dimension: gdb.Value) -> int:
        if not 0 <= int(dimension) < 3:
            raise gdb.GdbError("The dimension is 0, 1 or 2.")
        return runtime.require_running().answers[self.query][int(dimension)]


class IsChosen(gdb.Function):  # type: ignore[misc]
    """Whether this is the work-item that `weft item` chose, or host code."""

    def invoke(self) -> int:
        return int(runtime.may_stop())


def install() -> None:
    if not os.environ.get("WEFT_DEBUG"):
        sources = tempfile.mkdtemp(prefix="weft-debug-")
        atexit.register(shutil.rmtree, sources, ignore_errors=True)
        gdb.execute(f"set environment WEFT_DEBUG {sources}")
    gdb.execute("set breakpoint pending on")  # kernels are compiled when they are first launched
    gdb.execute("set print thread-events off")  # each compile has a thread of its own
    gdb.pretty_printers.append(HandlePrinter.find)
    Weft("weft", gdb.COMMAND_USER, gdb.COMPLETE_COMMAND, True)
    Start("start")
    Break("break")
    ChooseItem("item")
    ShowIds("ids")
    ShowTexel("texel")
    StopAtFinding("finding")
    IsChosen("_weft_chosen")
    for query in WorkItem.QUERIES:
        Query(query)


runtime = Runtime()
install()
