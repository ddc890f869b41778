"""Runs a case under Weft's checker or Oclgrind, and reads what each reports."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from case_file import HOST_KINDS, KINDS, Case

HOST = Path(__file__).with_name("host.py")


@dataclass(frozen=True)
class Finding:
    kinds: tuple[str, ...]  # one for Weft; an Oclgrind message may stand for several
    lines: tuple[int, ...]
    text: str

    def __str__(self) -> str:
        where = " at " + "+".join(map(str, self.lines)) if self.lines else ""
        return self.kinds[0] + where


@dataclass(frozen=True)
class Outcome:
    findings: list[Finding]
    failure: str  # why the process ended badly; empty if it did not


Tool = Callable[[Case, bool, argparse.Namespace], Outcome]


def spawn(
    case: Case, buggy: bool, timeout: float, prefix: Sequence[str] = (), env: dict[str, str] | None = None
) -> tuple[str, str]:
    """Run one program in a subprocess; return its stderr and its failure, if any."""
    command = [*prefix, sys.executable, "-B", str(HOST), "bug" if buggy else "twin", str(case.path)]
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **(env or {})},
            timeout=timeout,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except subprocess.TimeoutExpired as expired:
        return (expired.stderr or b"").decode(errors="replace"), f"timeout after {timeout:g} s"
    log = done.stderr.decode(errors="replace")
    if done.returncode < 0:
        return log, f"signal {-done.returncode}"
    if done.returncode > 0:
        last = log.strip().rpartition("\n")[2]
        return log, f"exit {done.returncode}: {last[:100]}"
    return log, ""


def parse_weft(row: str) -> Finding:
    """Read one line of a report; raise ValueError if it breaks the interface."""
    record = json.loads(row)
    if not isinstance(record, dict) or record.get("kind") not in KINDS:
        raise ValueError("unknown kind")
    if not record.get("message"):
        raise ValueError("no message")
    lines = tuple(record[key] for key in ("line", "other_line") if record.get(key) is not None)
    if not all(isinstance(line, int) for line in lines):
        raise ValueError("a line is not an integer")
    if lines and record["kind"] not in HOST_KINDS:
        item = record.get("work_item")
        if not (
            record.get("kernel") and isinstance(record.get("column"), int) and isinstance(item, list) and len(item) == 3
        ):
            raise ValueError("kernel, column or work_item is missing")
    return Finding((record["kind"],), lines, row)


def run_weft(case: Case, buggy: bool, options: argparse.Namespace) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="faults-") as scratch:
        report = Path(scratch, "report.jsonl")
        _, failure = spawn(case, buggy, options.timeout, env={"WEFT_CHECK": "1", "WEFT_REPORT": str(report)})
        rows = report.read_text(errors="replace").splitlines() if report.exists() else []
    try:
        return Outcome([parse_weft(row) for row in rows if row.strip()], failure)
    except ValueError as error:
        return Outcome([], f"bad report: {error}")


# The first pattern to match a message's first line gives every kind it may count as.
OCLGRIND_KINDS = (
    (r"OpenCL runtime error", ("api",)),
    (r"read-only buffer|write-only buffer", ("access-mode",)),
    (r"Invalid .*mapped", ("mapped-access",)),
    (r"not aligned|Unaligned", ("misaligned",)),
    (r"Invalid (read|write) of size|exceeds static array", ("out-of-bounds", "image-bounds")),
    (r"[Uu]ninitialized", ("uninitialized", "async-copy", "queue-race")),
    (r"data race", ("data-race", "async-copy", "queue-race")),
    (r"divergence detected \(barrier", ("barrier-divergence", "async-copy")),
    (r"async copy|waiting for events|Invalid wait event", ("async-copy",)),
    (r"Unsupported image channel", ("image-type",)),
)


def parse_oclgrind(log: str) -> list[Finding]:
    """A message is an unindented line and the indented lines after it."""
    findings = []
    for message in re.findall(r"^\S.*(?:\n\t.*)*", log, re.MULTILINE):
        title = message.partition("\n")[0]
        kinds = next((k for pattern, k in OCLGRIND_KINDS if re.search(pattern, title)), None)
        if kinds:
            lines = tuple(int(n) for n in re.findall(r"At line (\d+)", message))
            findings.append(Finding(kinds, lines, message))
    return findings


def run_oclgrind(case: Case, buggy: bool, options: argparse.Namespace) -> Outcome:
    prefix = [
        "oclgrind",
        "--check-api",
        "--data-races",
        "--uninitialized",
        "--num-threads",
        "1",
        "--max-errors",
        "100000",
    ]
    if not case.same_value_writes:
        prefix.append("--uniform-writes")
    if not options.oclgrind_optimized:
        prefix += ["--build-options", "-cl-opt-disable"]
    log, failure = spawn(case, buggy, options.timeout, prefix)
    fatal = re.search(r"OCLGRIND FATAL ERROR.*\n\s*(.*)", log)  # these leave the exit status 0
    return Outcome(parse_oclgrind(log), failure or (f"fatal: {fatal[1][:100]}" if fatal else ""))


TOOLS: dict[str, Tool] = {"weft": run_weft, "oclgrind": run_oclgrind}
