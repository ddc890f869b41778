"""Compares the counts of `weft profile --imitate nvidia` with Nsight Compute's, on the kernels of costs.cl."""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

KERNELS = Path(__file__).resolve().with_suffix(".cl")
NAMES = re.findall(r"^KERNEL\((\w+)\)", KERNELS.read_text(), re.MULTILINE)
GROUPS, GROUP_SIZE, BUFFER_BYTES, WARP = 64, 256, 4 << 20, 32
COLUMNS = ("global_requests", "sectors", "local_requests", "bank_conflicts", "active_percent")

Counts = dict[str, int]


def finished(sums: Counter[str]) -> Counts:
    """The share of active lanes is that of the accesses, which unlike other instructions both compilers keep."""
    sums["active_percent"] = round(100 * sums["lanes"] / (WARP * (sums["global_requests"] + sums["local_requests"])))
    return {column: sums[column] for column in COLUMNS}


def count_on_gpu(program: Path, name: str) -> Counts:
    text = subprocess.check_output(["ncu", "--kernel-name", name, "--section", "SourceCounters", "--page", "source",
                                    "--print-source", "sass", "--print-units", "base", "--csv", program], text=True)
    sums: Counter[str] = Counter()
    for row in csv.DictReader(text[text.index('"Address"'):].splitlines()):
        if access := re.search(r"\b(?:LD|ST)([GS])\b", row["Source"]):
            sums["global_requests"] += int(row["Instructions Executed"]) if access[1] == "G" else 0
            # A short branch becomes a predicate, and its instruction then counts even with no lane on. For accesses
            # of 4 bytes, there is one ideal wavefront for each that has some.
            sums["local_requests"] += int(row.get("L1 Wavefronts Shared Ideal", 0))
            sums["lanes"] += int(row["Predicated-On Thread Instructions Executed"])
            sums["sectors"] += int(row.get("L2 Theoretical Sectors Global", 0))
            sums["bank_conflicts"] += int(row.get("L1 Wavefronts Shared Excessive", 0))
    return finished(sums)


def record() -> dict[str, Counts]:
    launches = "".join(f"{name}<<<{GROUPS}, {GROUP_SIZE}>>>(in, out);" for name in NAMES)
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "costs.cu"), Path(folder, "costs")
        source.write_text(f"""{KERNELS.read_text()}
            int main() {{
              float *in, *out;
              if (cudaMalloc(&in, {BUFFER_BYTES}) || cudaMalloc(&out, {BUFFER_BYTES})) return 1;
              {launches}
              return cudaDeviceSynchronize();
            }}""")
        subprocess.run(["nvcc", "-arch=native", "-o", program, source], check=True)
        return {name: count_on_gpu(program, name) for name in NAMES}


def launch() -> None:
    import pyopencl as cl  # a machine that only records needs none

    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    program = cl.Program(context, KERNELS.read_text()).build()
    buffers = [cl.Buffer(context, cl.mem_flags.READ_WRITE, BUFFER_BYTES) for _ in range(2)]
    for name in NAMES:
        cl.Kernel(program, name)(queue, (GROUPS * GROUP_SIZE,), (GROUP_SIZE,), *buffers).wait()


def count_on_weft(command: Path) -> dict[str, Counts]:
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "trace.json")
        subprocess.run([command, "profile", "--imitate", "nvidia", "-o", trace, "--", sys.executable, "-B", __file__,
                        "launch"], check=True)
        events = json.loads(trace.read_text())["traceEvents"]
    counts = {}
    for event in (event for event in events if event.get("cat") == "launch"):
        sums: Counter[str] = Counter()
        for line in event["args"]["costs"].values():
            sums.update(line)
            sums["lanes"] += (line["global_requests"] + line["local_requests"]) * line["active_lanes"] // line["warps"]
        counts[event["name"]] = finished(sums)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    steps.add_parser("record", help="print a GPU's counts as JSON; needs nvcc and ncu")
    steps.add_parser("launch", help="run each kernel once through OpenCL")
    compare = steps.add_parser("compare", help="print Weft's counts, and the recorded ones in brackets if they differ")
    compare.add_argument("weft", type=Path)
    compare.add_argument("recording", type=Path)
    options = parser.parse_args()
    if options.step == "record":
        print(json.dumps(record(), indent=1))
    elif options.step == "launch":
        launch()
    else:
        recorded = json.loads(options.recording.read_text())
        print("kernel", *COLUMNS, sep="\t")
        for name, counts in count_on_weft(options.weft).items():
            pairs = ((counts[column], recorded[name][column]) for column in COLUMNS)
            print(name, *(own if own == real else f"{own} ({real})" for own, real in pairs), sep="\t")


if __name__ == "__main__":
    main()
