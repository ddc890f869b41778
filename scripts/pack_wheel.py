#!/usr/bin/env python3
"""Packs an installed tree as a Python wheel. CPack runs it: pack_wheel.py TREE WHEEL SUMMARY

The tree is the wheel's data, which pip unpacks into the environment's prefix.
"""

import base64
import csv
import hashlib
import io
import stat
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

MODULES = Path(__file__).resolve().parents[1] / "src/cli/python"
PLAIN = 0o644

Member = tuple[str, bytes, int]


def members(tree: Path, release: str, tag: str, summary: str) -> Iterator[Member]:
    for path in sorted(tree.rglob("*")):
        if path.is_file():
            yield f"{release}.data/data/{path.relative_to(tree)}", path.read_bytes(), stat.S_IMODE(path.stat().st_mode)
    for module in sorted(MODULES.glob("*.py")):
        yield module.name, module.read_bytes(), PLAIN
    name, version = release.split("-")
    texts = {
        "weft.pth": "import weft_pyopencl; weft_pyopencl.await_import()\n",
        f"{release}.dist-info/METADATA": (
            f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nSummary: {summary}\nRequires-Python: >=3.6\n"
        ),
        f"{release}.dist-info/WHEEL": f"Wheel-Version: 1.0\nGenerator: weft\nRoot-Is-Purelib: false\nTag: {tag}\n",
        f"{release}.dist-info/entry_points.txt": "[pytest11]\nweft = weft_pytest\n",
    }
    for file, text in texts.items():
        yield file, text.encode(), PLAIN


def add(wheel: zipfile.ZipFile, name: str, content: bytes, mode: int) -> None:
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFREG | mode) << 16
    wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)


def main(tree: str, output: str, summary: str) -> None:
    name, version, tag = Path(output).stem.split("-", 2)
    release = f"{name}-{version}"
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    with zipfile.ZipFile(output, "w") as wheel:
        for file, content, mode in members(Path(tree), release, tag, summary):
            add(wheel, file, content, mode)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            rows.writerow([file, f"sha256={digest}", len(content)])
        rows.writerow([f"{release}.dist-info/RECORD", "", ""])
        add(wheel, f"{release}.dist-info/RECORD", record.getvalue().encode(), PLAIN)


if __name__ == "__main__":
    main(*sys.argv[1:])
