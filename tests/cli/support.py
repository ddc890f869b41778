"""Runs `weft` as a user does, in a folder of the test's own."""

import ctypes
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD_FOLDER"])
WEFT = BUILD / "bin/weft"
APPLICATION = BUILD / "bin/sample_application"
# The test `cli.pack` makes them. Name another folder to try release packages.
PACKAGES = Path(os.environ.get("PACKAGE_FOLDER", BUILD / "tests/cli/packages"))
IS_EMULATED = "QEMU_LD_PREFIX" in os.environ
KERNELS = HERE / "kernels.cl"
# The distribution installs PyOpenCL and pytest into this one.
SYSTEM_PYTHON = "/usr/bin/python3"

Word = str | Path


def line_of(mark: str, file: Path = KERNELS) -> int:
    return next(number for number, line in enumerate(file.read_text().splitlines(), 1) if line.endswith("@" + mark))


def sample(*scenes: str, source: Path = KERNELS) -> list[Word]:
    return ["--", APPLICATION, source, *scenes]


def output_of(*line: Word, **options) -> str:
    result = subprocess.run(line, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def package(pattern: str) -> Path:
    (found,) = PACKAGES.glob(pattern)
    return found


def system_python_has(module: str) -> bool:
    line = [SYSTEM_PYTHON, "-c", f"import {module}"]
    return os.path.exists(SYSTEM_PYTHON) and subprocess.run(line, capture_output=True, check=False).returncode == 0


def make_environment(folder: Path) -> Path:
    """A Python environment that also has the system's PyOpenCL and pytest, if there are any."""
    python = SYSTEM_PYTHON if system_python_has("ensurepip") else sys.executable
    output_of(python, "-m", "venv", "--system-site-packages", folder)
    return folder


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="weft test ")))
        self.temporaries = self.folder / "tmp"
        self.temporaries.mkdir()
        self.command = WEFT

    def tearDown(self) -> None:
        self.assertEqual(list(self.temporaries.iterdir()), [], "temporary files are left")

    def environment(self, **variables: str) -> dict[str, str]:
        return os.environ | {"OCL_ICD_VENDORS": "/nonexistent", "TMPDIR": str(self.temporaries)} | variables

    def weft(self, *words: Word, status: int = 0, **variables: str) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            [self.command, *words],
            cwd=self.folder,
            env=self.environment(**variables),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def fails(self, status: int, reason: str, *words: Word, **variables: str) -> None:
        self.assertIn(reason, self.weft(*words, status=status, **variables).stderr)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def small_kernel(self, body: str, sizes: str = "1,1,4,4", name: str = "k.cl") -> list[Word]:
        """The application's words for a kernel whose body starts on line 2. `o` has one element and `c` zeros."""
        source = f"kernel void k(global int* o, local int* l, constant int* c) {{\n{body}\n}}\n"
        return sample("k:" + sizes, source=self.write(name, source))


class PngImage(ctypes.Structure):
    _fields_ = [
        ("opaque", ctypes.c_void_p),
        *((name, ctypes.c_uint32) for name in ("version", "width", "height", "format")),
        ("rest", ctypes.c_char * 76),
    ]


def read_png(path: Path) -> list[bytes]:
    """Its rows, as 8-bit RGBA."""
    libpng = ctypes.CDLL("libpng16.so.16")
    image = PngImage(version=1)
    assert libpng.png_image_begin_read_from_file(ctypes.byref(image), bytes(path))
    image.format, stride = 3, image.width * 4
    pixels = ctypes.create_string_buffer(stride * image.height)
    assert libpng.png_image_finish_read(ctypes.byref(image), None, pixels, 0, None)
    return [pixels[start : start + stride] for start in range(0, len(pixels), stride)]
