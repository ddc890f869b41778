"""Times workloads on the one OpenCL runtime that the environment selects. bench.py starts it."""

import json
import os
import runpy
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pyopencl as cl
from workload import NO_RUNTIME, Array, Buffer, Image, Launch, Local, Sampler

WARM_UP_SECONDS = 0.05
TIMED_SECONDS = 0.15


def to_device(queue: cl.CommandQueue, arg: object) -> object:
    context, flags = queue.context, cl.mem_flags
    if isinstance(arg, Local):
        return cl.LocalMemory(arg.size)
    if isinstance(arg, Sampler):
        modes = getattr(cl.addressing_mode, arg.addressing), getattr(cl.filter_mode, arg.filter)
        return cl.Sampler(context, arg.normalized, *modes)
    if isinstance(arg, Buffer):
        return cl.Buffer(context, flags.READ_WRITE | flags.COPY_HOST_PTR, hostbuf=arg.data)
    if not isinstance(arg, Image):
        return arg
    access = flags.WRITE_ONLY if arg.output else flags.READ_ONLY
    layout = cl.ImageFormat(getattr(cl.channel_order, arg.order), getattr(cl.channel_type, arg.channel_type))
    shape = arg.data.shape[-2::-1]
    if arg.kind == "IMAGE1D_BUFFER":
        return cl.Image(context, access, layout, shape, buffer=to_device(queue, Buffer(arg.data)))
    is_array = arg.kind.endswith("ARRAY")
    return cl.Image(context, access | flags.COPY_HOST_PTR, layout, shape, hostbuf=arg.data, is_array=is_array)


def read_result(queue: cl.CommandQueue, launch: Launch, device_args: list[object]) -> Array:
    pairs = zip(launch.args, device_args)
    arg, memory = next((arg, memory) for arg, memory in pairs if isinstance(arg, Buffer | Image) and arg.output)
    region = {"origin": (0, 0), "region": arg.data.shape[-2::-1]} if isinstance(arg, Image) else {}
    cl.enqueue_copy(queue, arg.data, memory, **region)
    if isinstance(arg, Buffer) and arg.accumulates:
        # A faster runtime is launched more often, so only each element's share of the total can agree.
        return np.asarray(arg.data / (arg.data.sum(dtype=np.float64) or 1))
    return arg.data


def program_text(launch: Launch) -> str | bytes:
    """The source, or with BENCH_SPIRV its SPIR-V module."""
    if "BENCH_SPIRV" not in os.environ:
        return launch.source.read_text()
    clang = ["clang-22", "-cl-std=CL1.2", *launch.options.split(), "--target=spirv64", "-O1", "-o", "-", "-c"]
    return subprocess.check_output([*clang, launch.source])


def measure(queue: cl.CommandQueue, launch: Launch, shrink: int) -> tuple[dict[str, float], Array]:
    step = launch.local_size[-1] if launch.local_size else 1
    size = (*launch.global_size[:-1], max(1, launch.global_size[-1] // shrink // step) * step)
    device_args = [to_device(queue, arg) for arg in launch.args]
    text = program_text(launch)

    start = time.perf_counter()
    create = cl._cl._Program if isinstance(text, str) else cl._cl._create_program_with_il  # below PyOpenCL's own cache
    program = create(queue.context, text)
    program._build(launch.options.encode())
    kernel = cl._cl.Kernel(program, "run")
    for index, arg in enumerate(device_args):
        kernel.set_arg(index, arg)

    def once() -> float:
        began = time.perf_counter()
        event = cl.enqueue_nd_range_kernel(queue, kernel, size, launch.local_size)
        queue.finish()
        seconds = time.perf_counter() - began
        if event.command_execution_status != cl.command_execution_status.COMPLETE:
            sys.exit("clFinish returned before the kernel ended")
        return seconds

    once()
    first = time.perf_counter() - start
    times = [once()]
    while sum(times) < WARM_UP_SECONDS + TIMED_SECONDS or (len(times) < 3 and sum(times) < 2):
        times.append(once())
    return {"run": min(times), "build": max(first - min(times), 1e-4)}, read_result(queue, launch, device_args)


def main(suite_path: str, results: str, shrink: str, *names: str) -> None:
    warnings.simplefilter("ignore")
    suite = runpy.run_path(suite_path)
    try:
        context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
        queue = cl.CommandQueue(context)
    except cl.Error as error:
        print(error, file=sys.stderr)
        sys.exit(NO_RUNTIME)
    for name in names:
        times, output = measure(queue, suite[name](suite["KERNELS"] / f"{name}.cl"), int(shrink))
        np.save(Path(results, name), output)
        Path(results, f"{name}.json").write_text(json.dumps(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
