"""gdb commands for OpenCL kernels that run on Weft. `weft debug` loads this file; so can `source` in any gdb."""

import atexit
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator, Sequence

import gdb
from gdb.FrameDecorator import FrameDecorator

sys.path.append(os.path.dirname(os.path.abspath(__file__)))
sys.dont_write_bytecode = True  # an installation is not ours to write to

from weft_images import HandlePrinter, Image, handle_name
from weft_misses import Misses
from weft_runtime import FINDING_HOOK, Runtime, WorkItem, triple

RUNTIME_LIBRARIES = ("libweft.", "libOpenCL.")
STEPS_BETWEEN_ITEMS = 1000


def components(value: gdb.Value) -> list[int]:
    kind = value.type.strip_typedefs()
    return [int(value[i]) for i in range(kind.range()[1] + 1)] if kind.code == gdb.TYPE_CODE_ARRAY else [int(value)]


def integers(expressions: Sequence[str]) -> list[int]:
    return [number for expression in expressions for number in components(gdb.parse_and_eval(expression))]


class ByteVectorPrinter:
    """gdb would show a uchar4 as text."""

    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    @staticmethod
    def find(value: gdb.Value) -> "ByteVectorPrinter | None":
        kind = value.type.strip_typedefs()
        is_bytes = kind.code == gdb.TYPE_CODE_ARRAY and kind.target().sizeof == 1
        return ByteVectorPrinter(value) if is_bytes and "vector_size" in str(kind) else None

    def to_string(self) -> str:
        return "{" + ", ".join(map(str, components(self.value))) + "}"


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
        print(
            f"Stopping only in work-item {triple(runtime.choice)}." if runtime.choice else "Stopping in any work-item."
        )


class ShowIds(Command):
    """Show the current work-item's ids."""

    def run(self, words: list[str]) -> None:
        item = runtime.require_running()
        name = gdb.Value(item.kernel).cast(gdb.lookup_type("char").pointer()).string()

        def show(query: str) -> str:
            return triple(item.answers[query][: item.dimensions])

        offset = f", offset {show('global_offset')}" if any(item.answers["global_offset"]) else ""
        print(f"kernel {name}")
        print(f"global {show('global_id')} of {show('global_size')}{offset}")
        print(f"local  {show('local_id')} of {show('local_size')}")
        print(f"group  {show('group_id')} of {show('num_groups')}")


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

    def run(self, words: list[str]) -> None:
        if "not defined" in gdb.execute("show environment WEFT_CHECK", to_string=True):
            gdb.execute("set environment WEFT_CHECK 1")
        gdb.execute(f"break {FINDING_HOOK}", to_string=True)
        gdb.breakpoints()[-1].commands = "silent\npython leave_checker()"


def leave_checker() -> None:
    """Returns to the kernel. A finding that is made outside one leaves the application's frame selected."""
    inner = gdb.newest_frame()
    while (caller := inner.older()) and os.path.basename(gdb.solib_name(caller.pc()) or "").startswith(
        RUNTIME_LIBRARIES
    ):
        inner = caller
    if caller and caller.language() == "opencl":
        inner.select()
        gdb.execute("finish")
    else:
        (caller or inner).select()
        gdb.execute("frame")


def kernel_frame() -> gdb.Frame | None:
    frame = gdb.newest_frame()
    while frame and frame.language() != "opencl":
        frame = frame.older()
    return frame


def land_in_kernel() -> None:
    """Ctrl-C stops whichever thread gets the signal, which is usually one that waits for the kernel."""
    # A command here would also start those of the breakpoint that was hit, so the signal is read as a value.
    item = runtime.running()
    if not item or gdb.parse_and_eval("$_siginfo")["si_signo"] != signal.SIGINT:
        return
    ExitStatus.status = 128 + signal.SIGINT  # gdb sends no event for a stop that its hook has moved
    if gdb.selected_thread().ptid[1] == item.thread and gdb.newest_frame().language() == "opencl":
        gdb.execute("weft ids")
        return
    next(thread for thread in gdb.selected_inferior().threads() if thread.ptid[1] == item.thread).switch()
    # It may be between two work-items. Those outside a chosen work-item's group have no source lines.
    for _ in range(0 if runtime.choice else STEPS_BETWEEN_ITEMS):
        if gdb.newest_frame().language() == "opencl":
            break
        gdb.execute("with scheduler-locking on -- with suppress-cli-notifications on -- stepi", to_string=True)
    if runtime.running():
        gdb.execute("weft ids")
    if frame := kernel_frame():
        frame.select()
        gdb.execute("frame")


class KernelBacktrace:
    """A frame filter that ends a backtrace at the kernel: the frames that called it are Weft's."""

    name, priority, enabled = "weft", 100, True

    def filter(self, frames: Iterator[FrameDecorator]) -> Iterator[FrameDecorator]:
        in_kernel = False
        for frame in frames:
            is_kernel_code = frame.inferior_frame().language() == "opencl"
            if in_kernel and not is_kernel_code:
                return
            in_kernel = is_kernel_code
            yield frame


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


class ExitStatus:
    """For `weft debug`: gdb exits as the application did, or with 128 + the signal that it last stopped for, or with 1
    at a finding."""

    status = 0

    def __init__(self) -> None:
        gdb.events.stop.connect(self.on_stop)
        gdb.events.exited.connect(self.on_exit)
        gdb.events.gdb_exiting.connect(self.on_quit)

    def on_stop(self, event: gdb.StopEvent) -> None:
        if isinstance(event, gdb.SignalEvent):
            ExitStatus.status = 128 + getattr(signal, event.stop_signal, 0)
        elif any(point.is_valid() and point.location == FINDING_HOOK for point in getattr(event, "breakpoints", [])):
            ExitStatus.status = 1

    def on_exit(self, event: gdb.ExitedEvent) -> None:
        ExitStatus.status = getattr(event, "exit_code", self.status)

    def on_quit(self, _event: object) -> None:
        if self.status != 0:
            atexit.register(self.leave, self.status)

    @staticmethod
    def leave(status: int) -> None:
        remove_sources()
        gdb.flush()
        os._exit(status)


def remove_sources() -> None:
    if own_sources:
        shutil.rmtree(own_sources, ignore_errors=True)


def install() -> None:
    if own_sources:
        atexit.register(remove_sources)
        gdb.execute(f"set environment WEFT_DEBUG {own_sources}")
    gdb.execute("set breakpoint pending on")  # kernels are compiled when they are first launched
    gdb.execute("set print thread-events off")  # each compile has a thread of its own
    gdb.execute("set basenames-may-differ on")  # input.cl may be a link to the file that it came from
    gdb.execute("define hook-stop\npython land_in_kernel()\nend")
    Misses(runtime)
    gdb.pretty_printers += [HandlePrinter.find, ByteVectorPrinter.find]
    gdb.frame_filters["weft"] = KernelBacktrace()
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


own_sources = None if os.environ.get("WEFT_DEBUG") else tempfile.mkdtemp(prefix="weft-debug-")
runtime = Runtime()
install()
