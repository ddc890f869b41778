"""Adds the wheel's Weft to the platforms that PyOpenCL lists. Every Python of the environment loads this as it starts.

An ICD loader reads one folder of .icd files, in which pip may not write. So when PyOpenCL is imported, this names a
folder that has those files and Weft's. Until then it imports nothing and changes nothing.
"""

import os
import sys

PREFIX = os.path.realpath(os.path.join(__file__, *[os.pardir] * 4))
LIBRARY = os.path.join(PREFIX, "lib/libweft.so")


def uses_loader_of_environment() -> bool:
    """Conda's loader reads the environment's folder, which has Weft's file. PyOpenCL's wheel brings another loader."""
    from importlib.machinery import PathFinder

    found = PathFinder.find_spec("pyopencl")
    brings_loader = bool(found and found.origin and os.path.isdir(os.path.join(os.path.dirname(found.origin), ".libs")))
    return os.path.exists(os.path.join(PREFIX, "lib/libOpenCL.so.1")) and not brings_loader


def folder_with(others: list[str]) -> str:
    """One that lasts, since child processes inherit its name."""
    import hashlib
    import tempfile

    cache = os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "weft-vendors")
    folder = os.path.join(cache, hashlib.sha256(os.fsencode("\0".join([LIBRARY, *others]))).hexdigest()[:16])
    if not os.path.isdir(folder):
        os.makedirs(cache, 0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            draft = os.path.join(scratch, "vendors")
            os.mkdir(draft)
            for number, other in enumerate(others):
                os.symlink(other, os.path.join(draft, f"{number}.icd"))
            with open(os.path.join(draft, "weft.icd"), "wb") as own:
                own.write(os.fsencode(LIBRARY) + b"\n")
            try:
                os.rename(draft, folder)
            except OSError:
                if not os.path.isdir(folder):  # else another process was first
                    raise
    return folder


def register() -> None:
    if os.environ.get("OCL_ICD_VENDORS") or uses_loader_of_environment() or not os.path.exists(LIBRARY):
        return
    import glob

    usual = os.environ.get("OPENCL_VENDOR_PATH") or "/etc/OpenCL/vendors"
    files = glob.glob(os.path.join(glob.escape(os.path.abspath(usual)), "*.icd"))
    others = sorted({os.path.realpath(file) for file in files if os.path.basename(file) != "weft.icd"})
    os.environ.setdefault("OCL_ICD_FILENAMES", LIBRARY)  # for Khronos' loader; the other variables are for ocl-icd
    try:
        os.environ["OPENCL_VENDOR_PATH"] = folder_with(others)
    except OSError:
        if not others:
            os.environ["OCL_ICD_VENDORS"] = LIBRARY


class ImportWatch:
    """A finder of modules that finds none."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pyopencl":
            register()


def await_import() -> None:
    if not any(isinstance(finder, ImportWatch) for finder in sys.meta_path):
        sys.meta_path.insert(0, ImportWatch())
