"""How the scripts install and build: what they say, and that they install nothing unasked."""

import shutil
import subprocess
import unittest

from support import HERE, CommandTest, output_of

ROOT = HERE.parent.parent


class WithoutApt(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(ROOT / "scripts", self.folder / "scripts")
        (self.folder / "bin").mkdir()
        for tool in ("bash", "cat", "dirname", "find", "uname"):
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool))

    def run_script(self, name: str, **variables: str) -> str:
        environment = {"PATH": str(self.folder / "bin")} | variables
        result = subprocess.run([self.folder / "scripts" / name], env=environment, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 1, result.stderr)
        return result.stderr

    def provide(self, tool: str) -> None:
        self.write(f"bin/{tool}", f'#!/bin/sh\necho "{tool} was asked to $1" >&2; exit 1\n').chmod(0o755)

    def test_with_no_conda_they_name_what_to_install(self) -> None:
        for script in ("run", "test", "package"):
            self.assertRegex(self.run_script(script), r"(?s)Install micromamba, mamba or conda.*clangdev=22.*LLVM 22")

    def test_they_announce_an_installation_and_take_any_conda(self) -> None:
        for tool in ("conda", "mamba", "micromamba"):
            self.provide(tool)
            self.assertRegex(self.run_script("run"), rf"^Installing into .*: {tool} create .*\n{tool} was asked to create\n$")

    def test_a_failed_installation_names_its_cause(self) -> None:
        # Under --quiet, micromamba keeps even its errors to itself.
        failing = '#!/bin/sh\ncase "$*" in *--quiet*) ;; *) echo "Download error" >&2 ;; esac; exit 1\n'
        self.write("bin/micromamba", failing).chmod(0o755)
        self.assertIn("Download error", self.run_script("run"))

    def test_they_can_be_told_to_install_nothing(self) -> None:
        self.provide("conda")
        said = self.run_script("test", WEFT_INSTALL="0")
        self.assertIn("To install them: conda create", said)
        self.assertNotIn("was asked", said)


@unittest.skipUnless(shutil.which("make"), "it needs make")
class Building(CommandTest):
    def test_a_folder_that_plain_cmake_configured_is_built_as_it_is(self) -> None:
        self.write("CMakeLists.txt", "project(plain NONE)\nadd_custom_target(weft_product touch built)\n")
        shutil.copy(ROOT / "CMakePresets.json", self.folder)
        output_of("cmake", "-B", "build", "-G", "Unix Makefiles", cwd=self.folder)
        line = 'source "$0"; build default build product'
        output_of("bash", "-ec", line, ROOT / "scripts/toolchain.sh", cwd=self.folder)
        self.assertTrue((self.folder / "build/built").exists())


if __name__ == "__main__":
    unittest.main()
