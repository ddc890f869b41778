#!/usr/bin/python3 -B
"""Prints how the time from source to first result grows with a kernel's size, on the first OpenCL platform."""

import os
import sys
import time

import numpy as np
import pyopencl as cl

# Each piece is repeated, with {n} as its number.
PIECES = {
    "arithmetic": "x = x * {n}.5f + y; y = y * x - {n}.25f; x = fmin(x, y + 1.0f); y -= x * x;",
    "math": "x += sin(y * {n}.5f);",
    "branches": "if (x > {n}.5f) {{ data[i] = y; y += x; }} else x *= y;",
    "loops": "for (int k = i & {n}; k > 0; k--) x = x * y + {n}.5f;",
    "gathers": "x += data[(int)(y + {n}) & 255]; y += x;",
    "barriers": "tile[i] = x; barrier(CLK_LOCAL_MEM_FENCE); x += tile[255 - i] * {n}; barrier(CLK_LOCAL_MEM_FENCE);",
    "texels": "x += read_imagef(image, nearest, (int2)(i + {n} % 7, {n})).x;",
}
KERNEL = """
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void run(global float* data, read_only image2d_t image) {{
  local float tile[256];
  int i = get_local_id(0);
  float x = data[i], y = data[i + 256];
  {}
  data[i] = x + y;
}}"""


def seconds(queue: cl.CommandQueue, piece: str, count: int) -> float:
    context = queue.context
    data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(512, np.float32))
    image = cl.image_from_array(context, np.zeros((16, 16), np.float32))
    source = KERNEL.format("\n".join(piece.format(n=n) for n in range(count)))
    start = time.perf_counter()
    cl.Program(context, source).build().run(queue, (256,), (256,), data, image).wait()
    return time.perf_counter() - start


def main() -> None:
    os.environ.update(WEFT_CACHE="0", PYOPENCL_NO_CACHE="1")
    counts = [int(count) for count in sys.argv[1:]] or [10, 100, 1000]
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    seconds(queue, "", 1)
    print(f"{'ms':<12}" + "".join(f"{count:>10}" for count in counts))
    for name, piece in PIECES.items():
        print(f"{name:<12}" + "".join(f"{seconds(queue, piece, count) * 1e3:>10.0f}" for count in counts), flush=True)


if __name__ == "__main__":
    main()
