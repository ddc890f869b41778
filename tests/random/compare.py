"""Runs random kernels at each vector width and CPU level, and compares them with unoptimised scalar code."""
import argparse
import collections
import functools
import random
import subprocess
import sys
from pathlib import Path

from case import Case
from generator import KERNELS_PER_PROGRAM, generate
from render import render
from shrink import shrink
from spirv import module_of
from worker import CHOICES, Failure, Worker

# How often each is drawn. The widths that users get weigh most.
CPUS = {"host": 3, "x86-64-v4": 2, "x86-64-v3": 2, "x86-64-v2": 1, "x86-64": 1, "generic": 2}
WIDTHS = {"default": 12, "16": 1, "8": 2, "4": 1, "2": 1, "1": 1}
EXTRA_WEIGHT = 2
# The cost model turns most transformations down for kernels as small as these, so WEFT_TUNING=always forces them.
# By CPU, width and threads.
FORCED = {("host", "default", 1): 30, ("host", "default", 3): 8, ("host", "2", 1): 3, ("host", "16", 1): 5,
          ("x86-64-v4", "default", 1): 8, ("x86-64-v3", "default", 1): 8, ("x86-64-v3", "4", 1): 4,
          ("x86-64-v2", "default", 1): 6}
COLUMNS = ["Runs", "Vectorized", "Paired", *CHOICES, "Failed"]


def target(cpu, width):
    return {"WEFT_CPU": cpu.replace("host", ""), "WEFT_WIDTH": width.replace("default", "")}


class Harness:
    def __init__(self, build, peer=None):
        def weft(name, options="", **settings):
            common = {"OCL_ICD_VENDORS": str(build / "vendors"), "WEFT_CACHE": "0", "WEFT_THREADS": "1",
                      "WEFT_LOG": "build,errors", "WEFT_CPU": "", "WEFT_WIDTH": "", "WEFT_TUNING": ""}
            return Worker(name, build / "bin/random_worker", common | settings, options)

        self.reference = weft("reference", "-cl-opt-disable", WEFT_WIDTH="1")
        self.builder = weft("front end")
        # The checker also watches the generator: a kernel that is not well defined gets a finding.
        self.checker = weft("checker", WEFT_CHECK="1")
        self.weights = {self.checker: EXTRA_WEIGHT, weft("threads", WEFT_THREADS="3"): EXTRA_WEIGHT}
        for cpu, cpu_weight in CPUS.items():
            if cpu != "host" and subprocess.run([build / "bin/if_cpu_runs", cpu], check=False).returncode != 0:
                continue
            for width, weight in WIDTHS.items():
                self.weights[weft(f"{cpu}/{width}", **target(cpu, width))] = cpu_weight * weight
            for (forced_cpu, width, threads), weight in FORCED.items():
                if forced_cpu == cpu:
                    name = f"{cpu}/{width}/always" + "/threads" * (threads > 1)
                    settings = target(cpu, width) | {"WEFT_TUNING": "always", "WEFT_THREADS": str(threads)}
                    self.weights[weft(name, **settings)] = weight
        self.peer = peer and Worker("peer", build / "bin/random_worker", {"OCL_ICD_VENDORS": str(peer)}, is_weft=False)
        self.binary_of = functools.lru_cache(1)(self.builder.binary_of)
        self.counts = collections.defaultdict(collections.Counter)

    def close(self):
        for worker in filter(None, [self.reference, self.builder, self.peer, *self.weights]):
            worker.stop()

    def draw(self, seed, count):
        """`count` configurations, by their weights."""
        draw = random.Random(f"configurations {seed}")
        return sorted(self.weights, key=lambda worker: draw.expovariate(self.weights[worker]))[:count]

    def run(self, worker, case, source):
        if worker is self.peer:
            worker.build(case.source)
        elif worker is self.reference:
            worker.build(source)
        else:
            worker.load(self.binary_of(source))
        return worker.run(case)

    def failures(self, case, workers, source=None):
        """By worker. `source` is a program that holds the case's."""
        failures = {}
        for worker in [self.reference, *workers]:
            if worker is self.checker and "word_at" in case.source:
                continue  # Weft gives an unaligned word its value, and the checker rightly reports it.
            try:
                outcome = self.run(worker, case, source or case.source)
                if worker is self.reference:
                    expected = outcome
                require_same(expected, outcome)
            except Failure as failure:
                failures[worker] = failure
            if source:
                self.count(worker, None if worker in failures else outcome)
            if self.reference in failures:
                break
        return failures

    def count(self, worker, outcome):
        shape = {"Vectorized": outcome.width > 1, "Paired": outcome.paired} if outcome else {"Failed": 1}
        self.counts[worker.name].update(shape, Runs=1)
        self.counts[worker.name].update(outcome.choices if outcome else ())

    def shrunk(self, kernel, worker, failure):
        @functools.cache
        def fails_alike(text):
            found = self.failures(Case.from_text(text), [] if worker is self.reference else [worker]).get(worker)
            return found is not None and found.kind == failure.kind

        return shrink(kernel, lambda candidate: fails_alike(render(candidate).to_text([])))

    def verdicts(self, case):
        """What every configuration, and the peer, makes of a case."""
        workers = [*self.weights, *filter(None, [self.peer])]
        failures = self.failures(case, workers)
        lines = [f"{worker.name}: {failure}" for worker, failure in failures.items()]
        if self.reference not in failures:
            lines.append("As the reference: " + ", ".join(worker.name for worker in workers if worker not in failures))
        return failures, lines

    def sweep(self, seeds, configurations, peer_every=0):
        """Yields each kernel that fails, with its first failure."""
        for start in range(0, len(seeds), KERNELS_PER_PROGRAM):
            kernels = [generate(seed) for seed in seeds[start:start + KERNELS_PER_PROGRAM]]
            cases = [render(kernel) for kernel in kernels]
            source = "".join(case.source for case in cases)
            for kernel, case in zip(kernels, cases):
                workers = self.draw(kernel.seed, configurations)
                if self.peer and peer_every and kernel.seed % peer_every == 0:
                    workers.append(self.peer)
                if failures := self.failures(case, workers, source):
                    yield kernel, *next(iter(failures.items()))

    def sweep_through_spirv(self, seeds, configurations, translator):
        """The same, with each kernel in a module of its own, made at -O0, -O1 or -O2."""
        for kernel in map(generate, seeds):
            case = render(kernel)
            module = module_of(case.source, kernel.seed % 3, translator)
            if not module:
                continue
            worker = self.builder
            try:
                binary = worker.binary_of_module(module)
                expected = self.run(self.reference, case, case.source)
                for worker in self.draw(kernel.seed, configurations):
                    if worker is not self.checker:  # an optimiser's code need not be free of races and unset values
                        worker.load(binary)
                        require_same(expected, outcome := worker.run(case))
                        self.count(worker, outcome)
            except Failure as failure:
                self.count(worker, None)
                yield kernel, worker, failure


def require_same(expected, outcome):
    for (parameter, launch), wanted in expected.memory.items():
        got = outcome.memory[parameter, launch]
        if got != wanted:
            at = next(index for index, pair in enumerate(zip(got, wanted)) if pair[0] != pair[1]) // 4 * 4
            values = [hex(int.from_bytes(data[at:at + 4], "little")) for data in (got, wanted)]
            raise Failure("mismatch", f"in launch {launch}, the word at byte {at} of {parameter} is {values[0]}, "
                                      f"not {values[1]}")


def seed_range(text):
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def parse_arguments(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="Weft's build folder")
    parser.add_argument("--seeds", type=seed_range, default="0:300", metavar="FIRST[:END]", help="a kernel for each")
    parser.add_argument("--configurations", type=lambda text: None if text == "all" else int(text), default=3,
                        metavar="N|all", help="how many each kernel runs in, beside the reference")
    parser.add_argument("--peer", type=Path, metavar="VENDORS", help="the ICD folder of a third opinion on failures")
    parser.add_argument("--peer-every", type=int, default=0, metavar="N", help="also compare each Nth kernel with it")
    parser.add_argument("--spirv", action="store_true", help="go through SPIR-V, by Clang's back end; nothing shrinks")
    parser.add_argument("--translator", type=Path, metavar="LLVM_SPIRV", help="with --spirv: use Khronos' translator")
    parser.add_argument("--no-shrink", action="store_true", help="only name the seeds that fail")
    parser.add_argument("--out", type=Path, default=Path(), help="where failing cases go")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="run such a case in every configuration")
    return parser.parse_args(arguments)


def run(harness, options):
    """Returns whether all agreed."""
    if options.replay:
        failures, lines = harness.verdicts(Case.from_text(options.replay.read_text()))
        print(*lines, sep="\n")
        return not failures
    agreed = True
    failures = (harness.sweep_through_spirv(options.seeds, options.configurations, options.translator)
                if options.spirv else harness.sweep(options.seeds, options.configurations, options.peer_every))
    for kernel, worker, failure in failures:
        agreed = False
        print(f"Seed {kernel.seed}, {worker.name}: {failure}", flush=True)
        if not options.no_shrink and not options.spirv:
            case = render(harness.shrunk(kernel, worker, failure))
            path = options.out / f"{case.name}.cl"
            path.write_text(case.to_text(harness.verdicts(case)[1]))
            print(f"Shrunk to {path}:\n{path.read_text()}", flush=True)
    print(f"{'Configuration':28}", *(f"{column:>10}" for column in COLUMNS))
    for name, count in [*sorted(harness.counts.items()), ("All", sum(harness.counts.values(), collections.Counter()))]:
        print(f"{name:28}", *(f"{count[column]:10}" for column in COLUMNS))
    return agreed


def main():
    options = parse_arguments(sys.argv[1:])
    harness = Harness(options.build.resolve(), options.peer)
    try:
        return 0 if run(harness, options) else 1
    finally:
        harness.close()


if __name__ == "__main__":
    sys.exit(main())
