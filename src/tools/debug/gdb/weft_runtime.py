"""Follows the library in the debugged process, and keeps breakpoints to the chosen work-item."""

import struct
from collections.abc import Sequence

import gdb
from weft_conditions import Conditions

# The checker calls this for each new finding.
FINDING_HOOK = "weft_on_finding"


def read(address: int, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, gdb.selected_inferior().read_memory(address, struct.calcsize(layout)))


def triple(numbers: Sequence[int | float]) -> str:
    return "(" + ", ".join(f"{n:.9g}" if isinstance(n, float) else str(n) for n in numbers) + ")"


class WorkItem:
    """DebugState, of debug_runtime.cpp, from its sixth word on."""

    QUERIES = ("global_id", "local_id", "group_id", "global_size", "local_size", "num_groups", "global_offset")

    def __init__(self, state: int) -> None:
        self.thread, self.kernel, self.dimensions, *words = read(state + 40, "<24Q")
        self.answers = {query: words[3 * i : 3 * i + 3] for i, query in enumerate(self.QUERIES)}


class Runtime:
    """The library in the debugged process, and the choice of a work-item."""

    GUARD = "$_weft_chosen()"

    def __init__(self) -> None:
        self.state = 0
        self.choice: list[int] = []
        self.conditions = Conditions()
        gdb.events.new_objfile.connect(self.on_new_code)
        gdb.events.clear_objfiles.connect(self.forget)
        gdb.events.exited.connect(self.forget)
        gdb.events.breakpoint_created.connect(self.guard)
        gdb.events.breakpoint_modified.connect(self.guard)

    def on_new_code(self, event: gdb.NewObjFileEvent) -> None:
        if self.state or not event.new_objfile.filename.startswith("<in-memory"):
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
            words = struct.pack("<5Q", bool(self.choice), *(self.choice or [0, 0, 0]), False)
            gdb.selected_inferior().write_memory(self.state, words)

    def choice_has_run(self) -> bool:
        return bool(read(self.state + 32, "<Q")[0])

    def guard(self, point: gdb.Breakpoint) -> None:
        """The library keeps other groups from breakpoints; this keeps the rest of the chosen group from stopping."""
        # Setting the condition of a pending breakpoint would lose the one that it was made with.
        if point.pending or not point.visible or point.location == FINDING_HOOK:
            return
        condition = point.condition or ""
        if condition.startswith(self.GUARD):
            condition = condition.removeprefix(self.GUARD).removeprefix(" ? !!(").removesuffix(") : 0")
        condition = self.conditions.mended(condition)
        if self.choice:
            condition = f"{self.GUARD} ? !!({condition}) : 0" if condition else self.GUARD
        if condition != (point.condition or ""):
            point.condition = condition or None

    def may_stop(self) -> bool:
        item = self.running()
        return not item or item.thread != gdb.selected_thread().ptid[1] or item.answers["global_id"] == self.choice
