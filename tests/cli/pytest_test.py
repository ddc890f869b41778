"""The plug-in for pytest."""

import subprocess
import sys
import unittest

from support import APPLICATION, BUILD, KERNELS, SYSTEM_PYTHON, CommandTest, system_python_has

PYTEST = [SYSTEM_PYTHON, "-B", "-m", "pytest", "-p", "no:cacheprovider"]
TESTS = f"""import subprocess
def run(scene): subprocess.run([{str(APPLICATION)!r}, {str(KERNELS)!r}, scene], check=True)
def test_faulty(): run("difference")
def test_clean(): run("sum")
def test_faulty_again(): run("difference")
"""


class PlugIn(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("test_app.py", TESTS)

    def assert_blames(self, output: str) -> None:
        self.assertRegex(output, r"(?s)_ test_faulty _.*reads element -1 of `in`.*_ test_faulty_again _")
        self.assertIn("2 failed, 1 passed", output)

    def test_fails_the_guilty_tests_under_the_command(self) -> None:
        self.assert_blames(self.weft("check", "--", *PYTEST, status=1).stdout)

    def test_does_so_by_its_own_option(self) -> None:
        environment = self.environment(PYTHONPATH=str(BUILD / "share/weft/python"))
        options = {"cwd": self.folder, "env": environment, "capture_output": True, "text": True}
        self.assert_blames(subprocess.run([*PYTEST, "--weft-check"], check=False, **options).stdout)

    def test_does_nothing_unasked(self) -> None:
        self.assertIn("3 passed", self.weft("run", "--", *PYTEST).stdout)


if __name__ == "__main__":
    if not system_python_has("pytest"):
        sys.exit(77)
    unittest.main()
