"""A process that runs cases under one configuration. worker.cpp is its other end."""
import itertools
import os
import re
import select
import signal
import struct
import subprocess
import tempfile
from dataclasses import dataclass, replace

from case import LATER_MARK, LAUNCHES

PRELUDE = "#pragma OPENCL FP_CONTRACT OFF\n" + "".join(
    f"#pragma OPENCL EXTENSION cl_khr_{name} : enable\n"
    for name in ("fp16", "fp64", "int64_base_atomics", "int64_extended_atomics"))
OPTIONS = "-w -cl-fp32-correctly-rounded-divide-sqrt"
BUILD_LINE = re.compile(r"weft: (program of \d+ bytes|kernel \w+: width (?P<width>\d+)[^(;]*(\((?P<reason>.*)\))?;)")
# The sentences about the cost model's choices, by the column of the summary that counts them.
CHOICES = {
    "Turned": "the lanes lie along dimension [12]",
    "Across": "the lanes lie across work-groups",
    "Refilled": "a lane that leaves the main loop starts the next work-item",
    "Split": r"a loop's \d+ sums are added up in",
    "Packed": "short vectors stay in memory order",
    "Prefetched": "gathers that follow a path through a large argument are prefetched",
    "Copied": "each worker updates its own copy",
}
CHOICE_LINE = re.compile(rf"weft: kernel \w+: (the lanes lie along dimension 0|{'|'.join(CHOICES.values())})")
# Any other reason for falling back to width 1 is a fault in the vectorizer.
GOOD_REASONS = ("it is built with -cl-opt-disable", "its own vector types", "it may wait for another work-item",
                "it jumps into a loop that has a barrier", "the checker follows", "its branches send each work-item")


class Failure(Exception):
    """`kind` is what must stay the same while a case shrinks."""

    def __init__(self, kind, detail):
        super().__init__(f"{kind}: {detail}")
        self.kind = kind


@dataclass(frozen=True)
class Outcome:
    memory: dict  # by parameter and launch
    width: int
    paired: bool
    choices: frozenset  # keys of CHOICES


def blob(data):
    return b"%d %s" % (len(data), data)


def words(*items):
    return " ".join(map(str, items)).encode()


def encode_argument(case, parameter, launch):
    argument = case.arguments[parameter]
    match argument["kind"]:
        case "word":
            return b"value " + blob(struct.pack("I", argument["values"][launch]))
        case "struct":
            return b"value " + blob(case.contents(parameter, launch))
        case "buffer":
            return words("buffer", argument["placement"], "") + blob(case.contents(parameter, launch))
        case "image":
            return words("image", *argument["format"], *argument["size"], "") + blob(case.contents(parameter, launch))
        case "sampler":
            return words("sampler", *argument["state"])
        case "same":
            return words("same", argument["as"])
    return words(argument["kind"], argument["bytes"])


class Worker:
    """Starts on demand, and again after a failure."""

    def __init__(self, name, executable, environment, options="", is_weft=True):
        self.name = name
        self.executable = executable
        self.environment = os.environ | environment
        self.options = f"{OPTIONS} {options}"
        self.is_weft = is_weft
        self.patience = 120 if is_weft else 30  # seconds for one request
        self.process = None
        self.log = None
        self.loaded = None

    def start(self):
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115, as stop() closes it
        self.process = subprocess.Popen([self.executable], env=self.environment, stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, stderr=self.log)
        self.receive()

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.log.close()
        self.process = self.loaded = None

    def take_log(self):
        self.log.seek(0)
        text = self.log.read()
        self.log.seek(0)  # for the process too, which shares the position
        self.log.truncate()
        return text

    def fail(self, kind, detail):
        failure = Failure(kind, f"{detail}\n{self.take_log()}".strip())
        self.stop()
        raise failure

    def receive(self):
        if not select.select([self.process.stdout], [], [], self.patience)[0]:
            self.fail("hang", f"no answer in {self.patience} s")
        header = self.process.stdout.readline().split()
        if not header:
            status = self.process.wait()
            self.fail("crash", signal.Signals(-status).name if status < 0 else f"exit status {status}")
        blobs = [self.process.stdout.read(int(size)) for size in header[1:]]
        if header[0] != b"ok":
            self.fail("error", blobs[0].decode())
        return blobs

    def request(self, *parts):
        if not self.process:
            self.start()
        try:
            self.process.stdin.write(b" ".join(parts) + b"\n")
            self.process.stdin.flush()
        except BrokenPipeError:
            pass  # the reply, or the lack of one, says why
        return self.receive()

    def build(self, source):
        if self.loaded != source:
            options = self.options + " -cl-std=CL3.0" * (LATER_MARK in source)
            self.request(b"build", blob((PRELUDE + source).encode()), blob(options.encode()))
            self.loaded = source

    def binary_of(self, source):
        self.build(source)
        return self.request(b"binary")[0]

    def binary_of_module(self, module):
        self.loaded = None
        self.request(b"build", blob(module), blob(b""))
        return self.request(b"binary")[0]

    def load(self, binary):
        if self.loaded != binary:
            self.request(b"load", blob(binary))
            self.loaded = binary

    def launch(self, case, launch):
        sizes = [words(len(sizes), *sizes) for sizes in (case.size, case.local, case.offset)]
        arguments = [encode_argument(case, parameter, launch) for parameter in case.arguments]
        results = self.request(words("launch", case.name), *sizes, words(len(arguments)), *arguments)
        return {(parameter, launch): result for parameter, result in zip(case.arguments, results)}

    def use_up_variants(self, case):
        """After this Weft runs the first launch of each new kind as generic code, which knows nothing of it."""
        arguments = case.arguments | {"idle": {"kind": "word", "values": [1]}}
        for local in itertools.product([1, 2], [1, 2, 3, 4], [1, 2, 3, 4]):
            self.launch(replace(case, size=local, local=local, offset=[], arguments=arguments), 0)
        self.take_log()

    def run(self, case):
        """Launches a kernel of the program that was built or loaded last."""
        if "idle" in case.arguments and self.is_weft and "-cl-opt-disable" not in self.options:
            self.use_up_variants(case)
        memory = {}
        for launch in range(LAUNCHES):
            memory |= self.launch(case, launch)
        log = self.take_log()
        return Outcome(memory, width_in(log) if self.is_weft else 0, "two vectors" in log, choices_in(log))


def choices_in(log):
    return frozenset(name for name, sentence in CHOICES.items() if re.search(f": {sentence}", log))


def width_in(log):
    width = 0
    for line in log.splitlines():
        if CHOICE_LINE.match(line):
            continue
        match = BUILD_LINE.match(line)
        if not match:
            raise Failure("message", log)
        if match["reason"] and not match["reason"].startswith(GOOD_REASONS):
            raise Failure("fall-back", match["reason"])
        width = int(match["width"] or width)
    return width
