"""Makes reads on the first OpenCL device. It calls the loader through ctypes, since pyopencl has no mipmaps."""

import ctypes
from contextlib import ExitStack
from ctypes import byref, c_int, c_size_t, c_uint, c_void_p
from typing import Any

from reads import MODES, ORDERS, SHAPES, TYPES, Array, Reads, RefusedError

SOURCE = """
kernel void k(read_only IMAGE image, sampler_t s, global const float4* at, global const float8* gradients,
              global uint4* out) {
  size_t i = get_global_id(0);
  out[i] = as_uint4(READ);
}"""
READ_ONLY, USE_HOST_PTR, COPY_HOST_PTR = 4, 8, 32
DEVICE_NAME, DRIVER_VERSION = 0x102B, 0x102D
NORMALIZED_COORDS, FILTER_MODE, MIP_FILTER_MODE = 0x1152, 0x1154, 0x1155
NEAREST, LINEAR = 0x1140, 0x1141
ADDRESSING_MODE_X, BORDER_COLOR = 0x57460001, 0x57460004  # of cl_weft_sampler_state


def address(array: Array) -> c_void_p:
    return c_void_p(array.ctypes.data)


def sizes(*values: int) -> Any:
    return (c_size_t * len(values))(*values)


def source_for(reads: Reads) -> str:
    _, dimensions, axes = SHAPES[reads.shape]
    components = ["", "x", "xy", "xyzw"]
    arguments = "(int)at[i].x" if reads.shape == "BUFFER" else f"s, at[i].{components[axes]}"
    if reads.gradients is not None:
        arguments += "".join(f", gradients[i].{half}.{components[dimensions]}" for half in ("lo", "hi"))
    elif len(reads.levels) > 1:
        arguments += ", at[i].w"
    image = "image1d_buffer_t" if reads.shape == "BUFFER" else f"image{reads.shape.lower()}_t"
    return SOURCE.replace("IMAGE", image).replace("READ", f"read_image{reads.result}(image, {arguments})")


class OpenCL:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libOpenCL.so.1")
        self.platform, self.device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(self.platform), None)
        self.call("clGetDeviceIDs", self.platform, c_size_t(0xFFFFFFFF), 1, byref(self.device), None)
        self.context = self.create(self.library.clCreateContext, None, 1, byref(self.device), None, None)
        self.queue = self.create(self.library.clCreateCommandQueue, self.context, self.device, c_size_t(0))
        self.kernels: dict[str, c_void_p] = {}

    def call(self, name: str, *arguments: Any) -> None:
        if status := self.library[name](*arguments):
            raise RefusedError(f"{name} gave {status}")

    def create(self, function: Any, *arguments: Any) -> c_void_p:
        status = c_int()
        function.restype = c_void_p
        handle = function(*arguments, byref(status))
        if status.value:
            raise RefusedError(f"creating an object gave {status.value}")
        return c_void_p(handle)

    def describe(self) -> str:
        name, driver = (ctypes.create_string_buffer(256) for _ in range(2))
        for query, text in ((DEVICE_NAME, name), (DRIVER_VERSION, driver)):
            self.call("clGetDeviceInfo", self.device, query, c_size_t(len(text)), text, None)
        return f"{name.value.decode()}, driver {driver.value.decode()}"

    def kernel(self, source: str) -> c_void_p:
        if source not in self.kernels:
            text = ctypes.c_char_p(source.encode())
            program = self.create(self.library.clCreateProgramWithSource, self.context, 1, byref(text), None)
            self.call("clBuildProgram", program, 0, None, b"", None, None)
            self.kernels[source] = self.create(self.library.clCreateKernel, program, b"k")
        return self.kernels[source]

    def buffer(self, cleanup: ExitStack, array: Array) -> c_void_p:
        memory = self.create(self.library.clCreateBuffer, self.context, c_size_t(COPY_HOST_PTR),
                             c_size_t(array.nbytes), address(array))
        cleanup.callback(self.library.clReleaseMemObject, memory)
        return memory

    def image(self, cleanup: ExitStack, reads: Reads) -> c_void_p:
        kind, _, axes = SHAPES[reads.shape]
        levels = len(reads.levels) if len(reads.levels) > 1 else 0
        storage = self.buffer(cleanup, reads.levels[0]).value if reads.shape == "BUFFER" else 0
        # A cl_image_desc as 64-bit words: the type and the number of levels each start one.
        description = sizes(kind, *reads.size, reads.size[axes - 1], 0, 0, levels, storage or 0)
        layout = (c_uint * 2)(ORDERS[reads.order][0], TYPES[reads.type][0])
        flags = 0 if levels or storage else USE_HOST_PTR if reads.in_host_memory else COPY_HOST_PTR
        image = self.create(self.library.clCreateImage, self.context, c_size_t(READ_ONLY | flags), layout, description,
                            address(reads.levels[0]) if flags else None)
        cleanup.callback(self.library.clReleaseMemObject, image)
        for level, texels in enumerate(reads.levels[:levels]):
            origin = sizes(*(level if axis == axes else 0 for axis in range(4)))
            self.call("clEnqueueWriteImage", self.queue, image, 1, origin, sizes(*texels.shape[2::-1]), c_size_t(0),
                      c_size_t(0), address(texels), 0, None, None)
        return image

    def sampler(self, reads: Reads) -> c_void_p:
        modes = [MODES[mode if reads.normalized or mode == "border" else "clamp"][0] for mode in reads.modes]
        filtering = LINEAR if reads.linear else NEAREST
        if len(set(modes)) == 1 and reads.border is None and not reads.mip_linear:
            return self.create(self.library.clCreateSampler, self.context, reads.normalized, modes[0], filtering)
        find = self.library.clGetExtensionFunctionAddressForPlatform
        find.restype = c_void_p
        if not (function := find(self.platform, b"clCreateSamplerWithPropertiesWEFT")):
            raise RefusedError("the sampler needs cl_weft_sampler_state")
        properties = [NORMALIZED_COORDS, reads.normalized, FILTER_MODE, filtering,
                      MIP_FILTER_MODE, LINEAR if reads.mip_linear else NEAREST]
        for axis, mode in enumerate(modes):
            properties += [ADDRESSING_MODE_X + axis, mode]
        if reads.border is not None:
            properties += [BORDER_COLOR, reads.border.ctypes.data]
        return self.create(ctypes.CFUNCTYPE(c_void_p)(function), self.context, sizes(*properties, 0))

    def read(self, reads: Reads) -> Array:
        """The bits of each read's four components."""
        results, kernel = reads.blank_results(), self.kernel(source_for(reads))
        with ExitStack() as cleanup:
            sampler = self.sampler(reads)
            cleanup.callback(self.library.clReleaseSampler, sampler)
            gradients = reads.at if reads.gradients is None else reads.gradients
            buffers = [self.buffer(cleanup, array) for array in (reads.at, gradients, results)]
            for index, handle in enumerate([self.image(cleanup, reads), sampler, *buffers]):
                self.call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(handle)), byref(handle))
            self.call("clEnqueueNDRangeKernel", self.queue, kernel, 1, None, sizes(len(results)), None, 0, None, None)
            self.call("clEnqueueReadBuffer", self.queue, buffers[-1], 1, c_size_t(0), c_size_t(results.nbytes),
                      address(results), 0, None, None)
        return results
