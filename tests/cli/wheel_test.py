"""The wheel, as pip installs it."""

import ast
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD, CommandTest, make_environment, output_of, package, sample

LIST_PLATFORMS = "import pyopencl; print([platform.name for platform in pyopencl.get_platforms()])"
OVERRUN = """
import pyopencl as cl
def test_overrun():
    context = cl.create_some_context(interactive=False)
    program = cl.Program(context, "kernel void k(global int* p) { p[1] = 1; }").build()
    program.k(cl.CommandQueue(context), (1,), None, cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)).wait()
"""


class Wheel(CommandTest):
    @classmethod
    def setUpClass(cls) -> None:
        cls.prefix = make_environment(Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="some where"))))
        output_of(cls.prefix / "bin/python", "-m", "pip", "install", "--no-index", package("*.whl"))

    def setUp(self) -> None:
        super().setUp()
        self.command = self.prefix / "bin/weft"

    def python(self, *words: str, **variables: str) -> subprocess.CompletedProcess[str]:
        usual = {name: value for name, value in os.environ.items() if not name.startswith(("OCL_", "PYTHON", "PYOPENCL"))}
        folders = {"XDG_CACHE_HOME": str(self.folder / "cache"), "OPENCL_VENDOR_PATH": str(self.folder / "vendors")}
        line = [self.prefix / "bin/python", "-B", *words]
        return subprocess.run(line, cwd=self.folder, env=usual | folders | variables, capture_output=True, text=True, check=False)

    def require(self, modules: str) -> None:
        if self.python("-c", "import " + modules).returncode != 0:
            self.skipTest("needs " + modules)

    def test_the_command_runs_and_checks(self) -> None:
        self.assertIn("item 9: 77 1 5 10", self.weft("run", *sample("views")).stdout)
        self.fails(1, "[out-of-bounds]", "check", *self.small_kernel("o[1] = 1;"))

    def test_pyopencl_lists_weft_with_nothing_set(self) -> None:
        self.require("pyopencl")
        self.assertEqual(self.python("-c", LIST_PLATFORMS).stdout, "['Weft']\n")
        self.assertEqual(self.python("-c", LIST_PLATFORMS, XDG_CACHE_HOME="/dev/null").stdout, "['Weft']\n")

    def test_other_platforms_stay_listed_also_in_a_child(self) -> None:
        self.require("pyopencl")
        self.write("vendors/other.icd", f"{BUILD}/lib/libweft.so\n")
        self.write("vendors/weft.icd", f"{BUILD}/lib/libweft.so\n")
        child = f"import pyopencl, subprocess, sys; subprocess.run([sys.executable, '-c', {LIST_PLATFORMS!r}])"
        for program in (LIST_PLATFORMS, child):
            self.assertEqual(self.python("-c", program).stdout, "['Weft', 'Weft']\n")

    def test_survives_a_cleaner_of_caches(self) -> None:
        self.write("vendors/other.icd", f"{BUILD}/lib/libweft.so\n")
        self.require("pyopencl")
        files = list(self.folder.glob("cache/weft-vendors/*/*"))
        self.assertEqual(len(files), 2)
        for file in files:
            file.unlink()
        self.assertEqual(self.python("-c", LIST_PLATFORMS).stdout, "['Weft', 'Weft']\n")

    def test_its_modules_evaluate_nothing_that_old_pythons_lack(self) -> None:
        modules = list(self.prefix.glob("lib/*/site-packages/weft_*.py"))
        self.assertEqual(len(modules), 2)
        for module in modules:
            tree = ast.parse(module.read_text(), feature_version=(3, 6))
            hints = [getattr(node, "returns" if isinstance(node, ast.FunctionDef) else "annotation")
                     for node in ast.walk(tree) if isinstance(node, (ast.FunctionDef, ast.arg))]
            self.assertEqual([ast.unparse(hint) for hint in hints if isinstance(hint, (ast.Subscript, ast.BinOp))], [])

    def test_a_choice_of_platforms_is_respected(self) -> None:
        self.require("pyopencl")
        self.assertIn("PLATFORM_NOT_FOUND", self.python("-c", LIST_PLATFORMS, OCL_ICD_VENDORS="/nonexistent").stderr)

    def test_other_programs_see_no_change(self) -> None:
        program = "import os; print([name for name in os.environ if name.startswith('OCL_')])"
        self.assertEqual(self.python("-c", program).stdout, "[]\n")
        self.assertFalse((self.folder / "cache").exists())

    def test_pytest_has_the_plug_in(self) -> None:
        self.require("pyopencl, pytest")
        self.write("test_kernel.py", OVERRUN)
        self.assertRegex(self.python("-m", "pytest", "--weft-check").stdout, r"(?s)\[out-of-bounds\].*1 failed")

    def test_pyopencl_prints_no_traceback_under_the_command(self) -> None:
        self.require("pyopencl")
        program = self.write("program.py", OVERRUN.replace("p[1]", "p[0]") + "test_overrun()\n")
        ran = self.weft("run", "--", self.prefix / "bin/python", program, XDG_CACHE_HOME=str(self.folder / "cache"))
        self.assertEqual(ran.stderr, "")


if __name__ == "__main__":
    unittest.main()
