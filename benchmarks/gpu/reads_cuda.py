"""Makes reads through CUDA's texture objects. It needs nvcc."""

import ctypes
import mmap
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from reads import MODES, ORDERS, SHAPES, Array, Reads, RefusedError
from reads_opencl import address

KINDS = {"i": 0, "u": 1, "f": 2}  # cudaChannelFormatKind
PACKED_KIND = 31  # cudaChannelFormatKindUnsignedNormalized1010102


def request_for(reads: Reads) -> Array:
    """The Request of reads_cuda.cu."""
    if reads.order not in ("R", "RG", "RGBA", "sRGBA"):
        raise RefusedError(f"CUDA has no order {reads.order}")
    channel, count = reads.levels[0].dtype, ORDERS[reads.order][1]
    layout = [8 * channel.itemsize * (i < count) for i in range(4)] + [KINDS[channel.kind]]
    promotes = "NORM" in reads.type
    if reads.type == "UNORM_INT_101010_2":
        layout, promotes = [10, 10, 10, 2, PACKED_KIND], False  # the kind itself asks for floats
    border = [0] * 4 if reads.border is None else reads.border.view(np.int32).tolist()
    return np.array([list(SHAPES).index(reads.shape), ["f", "i", "ui"].index(reads.result), len(reads.at),
                     len(reads.levels), reads.in_host_memory, *layout, reads.order == "sRGBA",
                     *(MODES[mode][1] for mode in reads.modes), reads.normalized, reads.linear, reads.mip_linear,
                     promotes, *border], np.int32)


def page_aligned(array: Array) -> Array:
    copy = np.frombuffer(mmap.mmap(-1, array.nbytes), array.dtype)
    copy[:] = array.ravel()
    return copy


def red_lowest(words: Array) -> Array:
    """CUDA packs the channels in the opposite order to OpenCL."""
    repacked: Array = words >> 22 | (words >> 12 & 1023) << 10 | (words >> 2 & 1023) << 20 | words << 30
    return repacked


class Cuda:
    def __init__(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            library, source = Path(folder, "reads.so"), Path(__file__).with_suffix(".cu")
            subprocess.run(["nvcc", "-arch=native", "-shared", "-Xcompiler=-fPIC", "-o", library, source], check=True)
            self.function = ctypes.CDLL(str(library)).readTexture
        self.function.restype = ctypes.c_char_p

    def read(self, reads: Reads) -> Array:
        """The bits of each read's four components."""
        request, results = request_for(reads), reads.blank_results()
        sizes = np.array([level.shape[2::-1] for level in reads.levels], np.int32)
        levels = [page_aligned(reads.levels[0])] if reads.in_host_memory else reads.levels
        if reads.type == "UNORM_INT_101010_2":
            levels = [red_lowest(level) for level in levels]
        texels = np.array([level.ctypes.data for level in levels], np.uintp)
        gradients = None if reads.gradients is None else address(reads.gradients)
        if error := self.function(address(request), address(sizes), address(texels), address(reads.at), gradients,
                                  address(results)):
            raise RefusedError(error.decode())
        return results
