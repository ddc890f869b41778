"""The README's commands run as they are written, and print what it shows."""

import os
import re
import shutil
import subprocess
import unittest

from support import BUILD, HERE, CommandTest, make_environment, package

ROOT = HERE.parent.parent


def commands() -> list[tuple[str, list[str]]]:
    """Each with the lines that it prints. A block that starts with a prompt is a command and its output."""
    found = []
    for block in re.findall(r"(?m)(?:^    .*\n)+", (ROOT / "README.md").read_text()):
        lines = [line[4:] for line in block.splitlines()]
        found += [(lines[0][2:], lines[1:])] if lines[0].startswith("$ ") else [(line, []) for line in lines]
    return found


@unittest.skipUnless(BUILD.resolve() == ROOT / "build", "the scripts use the default build")
@unittest.skipIf("README_TEST" in os.environ, "this test has started itself")
class Readme(CommandTest):
    def stand_in(self, name: str, line: str) -> None:
        self.write(f"stand-ins/{name}", f"#!/bin/sh\n{line}\n").chmod(0o755)

    def test_every_command(self) -> None:
        for pattern in ("*.deb", "*.tar.gz", "*.whl"):
            shutil.copy(package(pattern), self.folder)
        environment = make_environment(self.folder / "environment")
        (self.folder / "app").symlink_to(BUILD / "bin/example_struct_sum")
        # A test may neither change the system nor start itself again.
        self.stand_in("sudo", 'command -v "$1" >/dev/null || exit 0; exec "$@" --simulate')
        self.stand_in("ctest", f'exec "{shutil.which("ctest")}" "$@" --show-only')
        path = os.pathsep.join([str(self.folder / "stand-ins"), str(environment / "bin"), os.environ["PATH"]])

        self.assertGreater(len(commands()), 5)
        for command, shown in commands():
            with self.subTest(command):
                result = subprocess.run(
                    ["bash", "-c", command],
                    cwd=ROOT if command.startswith(("scripts/", "build/")) else self.folder,
                    env=os.environ | {"PATH": path, "WEFT_INSTALL": "0", "README_TEST": "1"},
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    text=True,
                    check=False,
                )
                self.assertEqual(result.returncode, any("error:" in line for line in shown), result.stdout)
                self.assertIn("\n".join(shown), result.stdout)


if __name__ == "__main__":
    unittest.main()
