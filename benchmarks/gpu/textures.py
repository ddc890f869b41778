#!/usr/bin/python3 -B
"""Records a GPU's image reads, and compares another runtime's with them.

    textures.py record opencl > opencl.txt      on a machine with an NVIDIA card; the other suites need nvcc
    WEFT_IMITATE=nvidia scripts/run textures.py compare opencl.txt

The suite image-tests gives tests/images/nvidia_reads.txt, and texture-tests gives tests/textures/cuda_reads.txt.
"""

import argparse
import functools
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from reads import Array, RefusedError
from reads_cuda import Cuda
from reads_opencl import OpenCL
from recording import LEGEND, Case, lines_of, parse
from texture_cases import SUITES, inputs_for


def record(suite: str) -> None:
    opencl, cuda = OpenCL(), functools.cache(Cuda)
    print(f"# {opencl.describe()}: benchmarks/gpu/textures.py record {suite}\n{LEGEND}")
    cases, count = SUITES[suite]
    for case in cases():
        inputs = inputs_for(case, count)
        try:
            results = (opencl.read if case.api == "opencl" else cuda().read)(case.reads(inputs))
        except RefusedError as error:
            print(f"{case}: {error}", file=sys.stderr)
            continue
        print("\n".join(lines_of(case, inputs, results)))


def kind_of(case: Case) -> str:
    if case.has("gradients"):
        return "mipmaps, by gradients"
    if case.levels > 1:
        return "mipmaps, by level"
    if case.border:
        return "border colours"
    if not case.has("linear"):
        return "nearest"
    return f"linear, {'sRGB' if case.order == 'sRGBA' else case.type}"


def compare(recording: Path) -> None:
    """Values count as equal if their bits are, or if both are zeros."""
    opencl = OpenCL()
    outcomes: dict[str, list[Array]] = defaultdict(list)
    for case, inputs, recorded in parse(recording.read_text()):
        reads = case.reads(inputs)
        results = opencl.read(reads)[:, :case.components]
        equal = results == recorded
        if reads.result == "f":
            equal |= results.view(np.float32) == recorded.view(np.float32)
        for row in (kind_of(case), f"all {case.shape}", "all"):
            outcomes[row].append(equal.ravel())
    for row in sorted(outcomes):
        equal = np.concatenate(outcomes[row])
        print(f"{row:<28}{equal.mean():>9.3%} equal: {np.count_nonzero(~equal):>7} of {equal.size:>8} values differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("record").add_argument("suite", choices=SUITES)
    commands.add_parser("compare").add_argument("recording", type=Path)
    args = parser.parse_args()
    if args.command == "record":
        record(args.suite)
    else:
        compare(args.recording)


if __name__ == "__main__":
    main()
