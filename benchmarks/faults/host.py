#!/usr/bin/python3 -B
"""Runs one case's bug, or its twin, in this process, on the first device of the first platform."""

import argparse
import os
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from case_file import Case, choose

CHANNEL_DTYPES = {
    "UNORM_INT8": "u1",
    "UNORM_INT16": "u2",
    "FLOAT": "f4",
    "SIGNED_INT8": "i1",
    "SIGNED_INT16": "i2",
    "SIGNED_INT32": "i4",
    "UNSIGNED_INT8": "u1",
    "UNSIGNED_INT16": "u2",
    "UNSIGNED_INT32": "u4",
}
Size = int | tuple[int, ...] | None


class Host:
    """The public methods are the vocabulary of a case's host section.

    Sizes and offsets count elements, except for local(). Access is "r", "w" or "rw".
    """

    def __init__(self, source: str) -> None:
        self._context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
        self._program = cl.Program(self._context, source).build()
        self._queues: list[Any] = []
        self._dtypes: dict[Any, Any] = {}  # every memory object, with its element type
        # Dropping a transfer's event makes PyOpenCL wait for it, which would order commands.
        self._alive: list[Any] = []
        self._default = self.queue()

    def _flags(self, access: str) -> int:
        flags = cl.mem_flags
        return int({"r": flags.READ_ONLY, "w": flags.WRITE_ONLY, "rw": flags.READ_WRITE}[access])

    def _array(self, dtype: Any, data: Any) -> Any:
        values = np.arange(data) % 97 + 1 if isinstance(data, int) else data
        return np.array(values).astype(dtype)

    def _own(self, memory: Any, dtype: Any) -> Any:
        self._dtypes[memory] = np.dtype(dtype)
        return memory

    def _submit(self, enqueue: Any, *args: Any, on: Any = None, after: Any = None, **options: Any) -> Any:
        queue = on or self._default
        event = enqueue(queue, *args, wait_for=[after] if after else None, **options)
        self._alive.append(event)
        queue.flush()
        return event

    def queue(self, out_of_order: bool = False) -> Any:
        """A further command queue; commands go to it with on=, and wait with after=."""
        unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
        queue = cl.CommandQueue(self._context, properties=unordered if out_of_order else 0)
        self._queues.append(queue)
        return queue

    def buf(self, dtype: str, data: Any, access: str = "rw") -> Any:
        """A buffer holding data; a count stands for that many values between 1 and 97."""
        flags = self._flags(access) | cl.mem_flags.COPY_HOST_PTR
        buffer = cl.Buffer(self._context, flags, hostbuf=self._array(dtype, data))
        return self._own(buffer, dtype)

    def empty(self, dtype: str, count: int, access: str = "rw") -> Any:
        """A buffer that nothing has written yet."""
        size = count * np.dtype(dtype).itemsize
        return self._own(cl.Buffer(self._context, self._flags(access), size), dtype)

    def sub(self, parent: Any, start: int, count: int, access: str = "") -> Any:
        """A sub-buffer; by default it inherits its parent's access."""
        dtype = self._dtypes[parent]
        flags = self._flags(access) if access else 0
        region = parent.get_sub_region(start * dtype.itemsize, count * dtype.itemsize, flags)
        return self._own(region, dtype)

    def local(self, size: int) -> Any:
        """A local memory argument of size bytes."""
        return cl.LocalMemory(size)

    def image(self, channel: str, shape: tuple[int, ...], access: str = "r", blank: bool = False) -> Any:
        """An RGBA image, filled with data unless it is blank or write-only."""
        dtype = CHANNEL_DTYPES[channel]
        form = cl.ImageFormat(cl.channel_order.RGBA, getattr(cl.channel_type, channel))
        flags, data = self._flags(access), None
        if not blank and access != "w":
            flags |= cl.mem_flags.COPY_HOST_PTR
            data = self._array(dtype, 4 * int(np.prod(shape)))
        return self._own(cl.Image(self._context, flags, form, shape, hostbuf=data), dtype)

    def sampler(self, normalized: bool, addressing: str, filtering: str) -> Any:
        """A sampler object, as in sampler(True, "REPEAT", "LINEAR")."""
        self._alive.append(
            cl.Sampler(
                self._context, normalized, getattr(cl.addressing_mode, addressing), getattr(cl.filter_mode, filtering)
            )
        )
        return self._alive[-1]

    def run(self, name: str, global_size: Size, local_size: Size, *args: Any, offset: Size = None, **order: Any) -> Any:
        """Enqueue a kernel. Python numbers are passed as int and float."""
        kernel = cl.Kernel(self._program, name)
        self._alive.append(kernel)
        scalars: dict[type, Any] = {int: np.int32, float: np.float32}
        for index, arg in enumerate(args):
            kernel.set_arg(index, scalars[type(arg)](arg) if type(arg) in scalars else arg)
        sizes = [(s,) if isinstance(s, int) else s for s in (global_size, local_size, offset)]
        return self._submit(cl.enqueue_nd_range_kernel, kernel, *sizes, **order)

    def write(self, buffer: Any, data: Any, **order: Any) -> Any:
        """Enqueue a non-blocking write to the start of a buffer."""
        array = self._array(self._dtypes[buffer], data)
        return self._submit(cl.enqueue_copy, buffer, array, is_blocking=False, **order)

    def read(self, buffer: Any, count: int, blocking: bool = True, **order: Any) -> Any:
        """Enqueue a read from the start of a buffer."""
        array = np.empty(count, self._dtypes[buffer])
        return self._submit(cl.enqueue_copy, array, buffer, is_blocking=blocking, **order)

    def copy(self, target: Any, source: Any, **order: Any) -> Any:
        """Enqueue a copy of one whole buffer to another."""
        return self._submit(cl.enqueue_copy, target, source, **order)

    def fill(self, buffer: Any, value: float, **order: Any) -> Any:
        """Enqueue a fill of a whole buffer."""
        pattern = self._dtypes[buffer].type(value)
        return self._submit(cl.enqueue_fill_buffer, buffer, pattern, 0, buffer.size, **order)

    def mapped(self, buffer: Any, access: str) -> Any:
        """Map a whole buffer (blocking) for "r" or "w" and return it as an array."""
        dtype = self._dtypes[buffer]
        flags = {"r": cl.map_flags.READ, "w": cl.map_flags.WRITE}[access]
        array, _ = cl.enqueue_map_buffer(self._default, buffer, flags, 0, (buffer.size // dtype.itemsize,), dtype)
        self._alive.append(array)
        return array

    def unmap(self, array: Any) -> None:
        """Enqueue the unmapping of an array from mapped()."""
        array.base.release(self._default)

    def finish(self) -> None:
        """Wait for every queue."""
        for queue in self._queues:
            queue.finish()


def execute(case: Case, buggy: bool) -> Host:
    os.environ["PYOPENCL_NO_CACHE"] = "1"
    host = Host(choose(case.source, buggy))
    names = {name: getattr(host, name) for name in dir(host) if not name.startswith("_")} | {"np": np, "cl": cl}
    try:
        exec(compile(choose(case.host, buggy), f"{case.name} (host)", "exec"), names)  # noqa: S102
    except cl.Error as error:
        if not (buggy and error.routine == case.call):
            raise
    host.finish()
    return host


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", choices=("bug", "twin"))
    parser.add_argument("case", type=Path)
    args = parser.parse_args()
    execute(Case.load(args.case), buggy=args.program == "bug")


if __name__ == "__main__":
    main()
