"""Holds every #include to the table of folders in docs/architecture.md."""

import graphlib
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "src"
LLVM = "LLVM"


def direct_uses() -> dict[str, set[str]]:
    page = (ROOT / "docs/architecture.md").read_text()
    section = page.partition("\n## Folders\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `(\S+/)` \|.*\|(.*)\|$", section, re.MULTILINE)
    folders = [folder for folder, _ in rows]

    def resolve(name: str) -> str:
        """The last column names a folder by its shortest path that ends so."""
        return (
            name if name == LLVM else min((folder for folder in folders if f"/{folder}".endswith(f"/{name}/")), key=len)
        )

    return {folder: {resolve(name) for name in re.findall(r"[\w/]+", uses)} for folder, uses in rows} | {LLVM: set()}


def reachable(uses: dict[str, set[str]]) -> dict[str, set[str]]:
    """Raises graphlib.CycleError if dependencies point both ways."""
    closure: dict[str, set[str]] = {}
    for folder in graphlib.TopologicalSorter(uses).static_order():
        closure[folder] = {folder}.union(*(closure[used] for used in uses[folder]))
    return closure


ALLOWED = reachable(direct_uses())


def folder_of(path: Path) -> str:
    name = path.relative_to(ROOT).as_posix()
    return max((folder for folder in ALLOWED if name.startswith(folder)), key=len)


def forbidden_includes(path: Path, text: str) -> list[str]:
    def source_of(header: str) -> str | None:
        if re.match(r"(llvm|clang)(-c)?/", header):
            return LLVM
        candidates = ((base / header).resolve() for base in (path.parent, SOURCES, ROOT / "include"))
        return next((folder_of(found) for found in candidates if found.is_file()), None)

    headers = re.findall(r'^\s*#\s*include\s*[<"]([^>"]+)', text, re.MULTILINE)
    return [header for header in headers if source_of(header) not in {None, *ALLOWED[folder_of(path)]}]


class Dependencies(unittest.TestCase):
    def test_every_include_follows_the_table(self) -> None:
        files = [
            path
            for top in (SOURCES, ROOT / "include")
            for path in top.rglob("*")
            if path.suffix in {".cpp", ".hpp", ".h", ".cl"}
        ]
        self.assertTrue(files)
        found = {path.relative_to(ROOT).as_posix(): forbidden_includes(path, path.read_text()) for path in files}
        self.assertEqual({name: headers for name, headers in found.items() if headers}, {})

    def test_the_table_keeps_the_core_and_the_device_apart(self) -> None:
        for source, header in [
            ("core/event.cpp", "llvm/IR/Module.h"),
            ("core/event.cpp", "core/api/enqueue.hpp"),
            ("core/event.cpp", "../devices/cpu/cpu_device.hpp"),
            ("core/api/kernel.cpp", "devices/cpu/cpu_device.hpp"),
            ("devices/cpu/cpu_device.cpp", "core/api/enqueue.hpp"),
            ("devices/cpu/passes/markers.cpp", "devices/cpu/vectorizer/widen.hpp"),
            ("runtime/builtins/embedded.cpp", "devices/cpu/passes/markers.hpp"),
            ("cli/main.cpp", "devices/cpu/cpu_device.hpp"),
        ]:
            with self.subTest(source=source, header=header):
                self.assertEqual(forbidden_includes(SOURCES / source, f'#include "{header}"'), [header])


if __name__ == "__main__":
    unittest.main()
