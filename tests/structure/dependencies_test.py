"""Holds every #include to the table of folders in docs/architecture.md."""

import graphlib
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "src"
LIBRARIES = {"LLVM-support": r"llvm/(ADT|Support|TargetParser)/", "LLVM": r"llvm(-c)?/", "Clang": r"clang/"}


def read_table() -> dict[str, set[str]]:
    page = (ROOT / "docs/architecture.md").read_text()
    section = page.partition("\n## Folders\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `(\S+/)` \|.*\|(.*)\|$", section, re.MULTILINE)
    folders = [folder for folder, _ in rows]

    def resolve(name: str) -> set[str]:
        """The last column names a folder by its shortest path that ends so."""
        if name in LIBRARIES:
            return {name, "LLVM-support"}
        return {min((folder for folder in folders if f"/{folder}".endswith(f"/{name}/")), key=len)}

    return {folder: set().union(*map(resolve, re.findall(r"[\w/-]+", uses))) for folder, uses in rows}


ALLOWED = read_table()


def folder_of(path: Path) -> str:
    name = path.relative_to(ROOT).as_posix()
    return max((folder for folder in ALLOWED if name.startswith(folder)), key=len)


def forbidden_includes(path: Path, text: str) -> list[str]:
    def source_of(header: str) -> str | None:
        candidates = ((base / header).resolve() for base in (path.parent, SOURCES, ROOT / "include"))
        libraries = (name for name, pattern in LIBRARIES.items() if re.match(pattern, header))
        return next(libraries, None) or next((folder_of(found) for found in candidates if found.is_file()), None)

    own = folder_of(path)
    headers = re.findall(r'^\s*#\s*include\s*[<"]([^>"]+)', text, re.MULTILINE)
    return [header for header in headers if source_of(header) not in {None, own, *ALLOWED[own]}]


def source_files() -> list[Path]:
    paths = (path for top in (SOURCES, ROOT / "include") for path in top.rglob("*"))
    return [path for path in paths if path.suffix in {".cpp", ".hpp", ".h", ".cl"}]


class Dependencies(unittest.TestCase):
    def test_every_include_follows_the_table(self) -> None:
        found = {str(path.relative_to(ROOT)): forbidden_includes(path, path.read_text()) for path in source_files()}
        self.assertTrue(found)
        self.assertEqual({name: headers for name, headers in found.items() if headers}, {})

    def test_the_table_has_no_cycle(self) -> None:
        self.assertLessEqual(set(ALLOWED), set(graphlib.TopologicalSorter(ALLOWED).static_order()))

    def test_the_table_keeps_the_parts_apart(self) -> None:
        for source, header in [
            ("core/event.cpp", "llvm/ADT/StringRef.h"),
            ("core/event.cpp", "core/api/enqueue.hpp"),
            ("core/event.cpp", "../devices/cpu/cpu_device.hpp"),
            ("core/event.cpp", "tools/check/command_order.hpp"),
            ("devices/cpu/cpu_kernel.cpp", "tools/check/checker.hpp"),
            ("devices/cpu/cpu_kernel.cpp", "compiler/compiler.hpp"),
            ("devices/cpu/cpu_kernel.cpp", "llvm/IR/Module.h"),
            ("compiler/pipeline.cpp", "core/settings.hpp"),
            ("compiler/pipeline.cpp", "clang/AST/Decl.h"),
            ("compiler/analysis/markers.cpp", "compiler/vectorizer/widen.hpp"),
            ("support/text.cpp", "abi/requests.hpp"),
        ]:
            with self.subTest(source=source, header=header):
                self.assertEqual(forbidden_includes(SOURCES / source, f'#include "{header}"'), [header])

    def test_only_the_target_folders_know_the_architecture(self) -> None:
        for name, marks in {
            "x86": r"IntrinsicsX86|X86Target|x86_64|Intrinsic::x86|__builtin_ia32|mmintrin|cpuid|\+avx|REG_RIP",
            "aarch64": r"AArch64[A-Z]|IntrinsicsAArch64|aarch64::|Intrinsic::aarch64|arm_acle|HWCAP|\+neon",
        }.items():
            knowing = {path.parent for path in source_files() if re.search(marks, path.read_text())}
            self.assertEqual(knowing, {SOURCES / part / "target" / name for part in ("compiler", "support")})


if __name__ == "__main__":
    unittest.main()
