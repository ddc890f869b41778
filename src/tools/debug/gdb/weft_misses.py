"""Says, when the application has ended, which breakpoints and which choice of a work-item matched nothing."""

import gdb
from weft_runtime import FINDING_HOOK, Runtime, WorkItem, triple


class LastLook(gdb.Breakpoint):  # type: ignore[misc]
    """Reads the library's state while the process still has one."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__("_exit", internal=True)
        self.runtime = runtime
        self.miss = ""

    def stop(self) -> bool:
        runtime = self.runtime
        if runtime.state and runtime.choice and not runtime.choice_has_run():
            last = WorkItem(runtime.state).answers
            self.miss = f"No launch had work-item {triple(runtime.choice)}. The last had the global size "
            self.miss += triple(last["global_size"])
            self.miss += f" and the offset {triple(last['global_offset'])}." if any(last["global_offset"]) else "."
        return False


class Misses:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.matched: set[int] = set()
        self.last_look: LastLook | None = None
        gdb.events.breakpoint_created.connect(self.note)
        gdb.events.breakpoint_modified.connect(self.note)
        gdb.events.new_objfile.connect(self.on_new_code)
        gdb.events.exited.connect(self.report)

    def note(self, point: gdb.Breakpoint) -> None:
        """A breakpoint is pending again once its program has been released."""
        if not point.pending:
            self.matched.add(point.number)

    def on_new_code(self, _event: object) -> None:
        if self.runtime.state and not self.last_look:
            self.last_look = LastLook(self.runtime)

    def report(self, _event: object) -> None:
        if not self.last_look:
            print("No kernel ran on Weft.")
        elif self.last_look.miss:
            print(self.last_look.miss)
            self.last_look.miss = ""
        for point in gdb.breakpoints():
            if point.location == FINDING_HOOK or not point.visible:
                continue
            if point.pending and point.number not in self.matched:
                place = point.location.removeprefix("-qualified ")
                reason = f"no kernel that ran has code at {place}, or its condition is not valid there"
                print(f"Breakpoint {point.number} matched nothing: {reason}.")
            elif point.hit_count == 0:
                print(f"Breakpoint {point.number} was never hit.")
