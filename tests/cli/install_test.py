"""The packages and `cmake --install`, away from the build folder."""

import gzip
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD, CommandTest, line_of, output_of, package, sample

MAX_INSTALLED_BYTES = 100_000_000
# The only ICD loader may be the toolchain's, where the dynamic linker does not look.
LOADER_FOLDER = os.environ.get("LOADER_FOLDER", "/usr/lib")


class Packages(CommandTest):
    @classmethod
    def setUpClass(cls) -> None:
        cls.root = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="some where")))
        output_of("tar", "--strip-components=1", "-xf", package("*.tar.gz"), cwd=cls.root)

    def test_the_tarball_runs_and_debugs(self) -> None:
        self.command = self.root / "bin/weft"
        self.assertIn(str(self.root / "lib/libweft.so"), self.weft("info").stdout)
        self.assertIn("item 9: 77 1 5 10", self.weft("run", *sample("views")).stdout)
        session = self.weft("debug", "--batch", "-b", "sum", "-i", "7", "--ex", "weft ids", *sample("sum")).stdout
        self.assertRegex(session, rf"(?s)input.cl:{line_of('sum')}.*global \(7\)")
        registered = {
            "OCL_ICD_VENDORS": str(self.root / "etc/OpenCL/vendors"),
            "LD_LIBRARY_PATH": f"{self.root}/lib:{LOADER_FOLDER}",
        }
        self.assertIn("lists Weft", self.weft("info", **registered).stdout)

    def test_is_small_and_needs_no_llvm(self) -> None:
        self.assertLess(sum(path.stat().st_size for path in self.root.rglob("*")), MAX_INSTALLED_BYTES)
        for line in output_of("ldd", self.root / "bin/weft", self.root / "lib/libweft.so").splitlines():
            self.assertRegex(line, r"weft(\.so)?:$|vdso|ld-linux|lib(c|m|dl|rt|pthread)\.so")

    @unittest.skipUnless(shutil.which("dpkg-deb"), "needs dpkg")
    def test_the_deb_registers_the_library_that_it_holds(self) -> None:
        output_of("dpkg-deb", "--extract", package("*.deb"), self.folder)
        library = (self.folder / "etc/OpenCL/vendors/weft.icd").read_text()
        self.assertEqual(library, "/usr/lib/libweft.so\n")
        self.assertTrue((self.folder / library.strip("/\n")).is_file())
        self.assertIn(b".SH NAME", gzip.decompress((self.folder / "usr/share/man/man1/weft.1.gz").read_bytes()))

    def test_needs_no_newer_c_library_than_it_says(self) -> None:
        promised = int(re.search(r"manylinux_2_(\d+)", package("*.whl").name)[1])
        programs = [self.root / "bin/weft", *(path for path in (self.root / "lib").rglob("*") if path.is_file())]
        needed = re.findall(r"Name: GLIBC_(?:2\.)?(\w+)", output_of("readelf", "--version-info", *programs))
        self.assertLessEqual(max(map(int, needed)), promised)

    def test_bash_completes_commands_and_options(self) -> None:
        def complete(*words: str) -> str:
            script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _weft "$1"; echo "${COMPREPLY[*]}"'
            completion = self.root / "share/bash-completion/completions/weft"
            return output_of("bash", "-c", script, completion, self.root / "bin/weft", *words).strip()

        self.assertEqual(complete("ca"), "capture cache")
        self.assertEqual(complete("debug", "--b"), "--break --batch")
        self.assertEqual(complete("debug", "--", "app", "--b"), "")

    def test_cmake_finds_the_texture_library(self) -> None:
        self.write("use.cpp", "#include <CL/weft_texture.hpp>\nint main() { return sizeof(weft::texture_error) == 0; }")
        self.write(
            "CMakeLists.txt",
            """cmake_minimum_required(VERSION 3.20)
            project(use C CXX)
            find_package(Weft 0.1 REQUIRED)
            add_executable(use use.cpp)
            target_link_libraries(use Weft::textures)
            file(SIZE "${Weft_INCLUDE_DIR}/CL/weft_texture_kernel.h" size)""",
        )
        output_of("cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.root}", cwd=self.folder)
        output_of("cmake", "--build", "build", cwd=self.folder)

    def find_weft(self, version: str) -> subprocess.CompletedProcess:
        # An OpenCL that is found by a package file, as Khronos' SDK is, sets PACKAGE_PREFIX_DIR for itself.
        self.write("FindOpenCL.cmake", "set(PACKAGE_PREFIX_DIR /elsewhere)\nset(OpenCL_FOUND TRUE)")
        self.write(
            "CMakeLists.txt",
            f"""cmake_minimum_required(VERSION 3.20)
            project(use NONE)
            set(CMAKE_MODULE_PATH ${{PROJECT_SOURCE_DIR}})
            find_package(Weft {version} REQUIRED)
            message(STATUS "headers in ${{Weft_INCLUDE_DIR}}")""",
        )
        line = ["cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.root}"]
        return subprocess.run(line, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_cmake_finds_its_own_prefix(self) -> None:
        self.assertIn(f"headers in {self.root}/include", self.find_weft("0.1").stdout)

    def test_cmake_refuses_another_minor_version(self) -> None:
        for version in ("0.0", "0.2"):
            self.assertIn(f'requested version "{version}"', " ".join(self.find_weft(version).stderr.split()))

    def test_holds_the_licences_of_what_it_links(self) -> None:
        notices = self.root / "share/doc/weft/notices"
        names = " ".join(path.name for path in notices.iterdir())
        libraries = ("llvm", "spirv-tools", "boost", "libgcc", "json", "png", "xxhash", "zlib", "zstd", "libbacktrace")
        for name in (*libraries, "GPL-3"):
            self.assertIn(name, names)
        texts = (path.read_text(errors="replace") for path in notices.rglob("*") if path.is_file())
        self.assertTrue(any("TERMS AND CONDITIONS FOR USE, REPRODUCTION" in text for text in texts), "no Apache licence")

    def test_cmake_installs_to_a_prefix(self) -> None:
        output_of("cmake", "--install", BUILD, "--prefix", "prefix", cwd=self.folder)
        self.command = self.folder / "prefix/bin/weft"
        vendors = self.folder / "prefix/etc/OpenCL/vendors"
        self.assertEqual((vendors / "weft.icd").read_text(), f"{self.folder}/prefix/lib/libweft.so\n")
        said = self.weft("info", OCL_ICD_VENDORS=str(vendors), LD_LIBRARY_PATH=LOADER_FOLDER).stdout
        self.assertIn("lists Weft", said)


if __name__ == "__main__":
    unittest.main()
