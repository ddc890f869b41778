"""Reads a .case file: a buggy program and its corrected twin. docs/checker.md describes the format."""

from __future__ import annotations

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

KINDS = (
    "out-of-bounds",
    "misaligned",
    "access-mode",
    "mapped-access",
    "uninitialized",
    "data-race",
    "barrier-divergence",
    "async-copy",
    "image-bounds",
    "image-type",
    "sampler",
    "integer-division",
    "queue-race",
    "api",
    "host-memory",
)
HOST_KINDS = frozenset({"queue-race", "api", "host-memory"})
HEADER = re.compile(r"/\*(?P<fields>.*?)^ *host:\n(?P<host>.*?)^\*/", re.DOTALL | re.MULTILINE)
CHOICE = re.compile(r"\{\{(.*?) ?=> ?(.*?)\}\}")
MARK = re.compile(r" *// FAULT$", re.MULTILINE)


def choose(text: str, buggy: bool) -> str:
    """Resolve every {{bug => fix}} in text."""
    return CHOICE.sub(lambda choice: choice[1 if buggy else 2], text)


@dataclass(frozen=True)
class Case:
    """One .case file: a bug with its twin, or (no kinds) a correct program alone."""

    path: Path
    kinds: tuple[str, ...]  # accepted kinds; the first one is the label
    lines: frozenset[int]  # lines marked FAULT
    call: str  # the host call that an api finding must name
    same_value_writes: bool
    host: str
    source: str  # the header is blanked, so line numbers are those of the file

    @property
    def name(self) -> str:
        return self.path.stem

    @staticmethod
    def load(path: Path) -> Case:
        text = path.read_text()
        header = HEADER.match(text)
        if header is None:
            raise ValueError(f"{path}: no header")
        fields = dict(re.findall(r"^ *([a-z-]+): (.*)$", header["fields"], re.MULTILINE))
        kinds = tuple(k for k in fields["kind"].split(", ") if k != "none")
        lines = frozenset(n for n, s in enumerate(text.splitlines(), 1) if MARK.search(s))
        if not set(kinds) <= set(KINDS):
            raise ValueError(f"{path}: unknown kind in {kinds}")
        if bool(kinds) != bool(CHOICE.search(text)):
            raise ValueError(f"{path}: a bug needs a fix, and a clean program has none")
        if bool(set(kinds) - HOST_KINDS) != bool(lines):
            raise ValueError(f"{path}: FAULT marks belong in kernel bugs, and only there")
        if ("api" in kinds) != ("call" in fields):
            raise ValueError(f"{path}: 'call' and the kind api go together")
        return Case(
            path=path,
            kinds=kinds,
            lines=lines,
            call=fields.get("call", ""),
            same_value_writes=fields.get("same-value-writes") == "yes",
            host=textwrap.dedent(header["host"]),
            source="\n" * header[0].count("\n") + MARK.sub("", text[header.end() :]),
        )
