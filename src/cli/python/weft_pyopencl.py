"""Adds the wheel's Weft to the platforms that PyOpenCL lists. Every Python of the environment loads this as it starts.

An ICD loader reads one folder of .icd files, in which pip may not write. So when PyOpenCL is imported, this names a
folder that has those files and Weft's. Until then it imports nothing and changes nothing.

It must load in Python 3.6.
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
    marks = ("conda-meta", "lib/libOpenCL.so.1")
    return all(os.path.exists(os.path.join(PREFIX, mark)) for mark in marks) and not brings_loader


def folder_with(others: "list[str]") -> str:
    """One that lasts, since child processes inherit its name. A cleaner may have taken any of its files."""
    import hashlib
    import tempfile

    cache = os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "weft-vendors")
    folder = os.path.join(cache, hashlib.sha256(os.fsencode("\0".join([LIBRARY, *others]))).hexdigest()[:16])
    os.makedirs(folder, 0o700, exist_ok=True)
    links = {f"{number}.icd": other for number, other in enumerate(others)}
    for name in {"weft.icd", *links} - set(os.listdir(folder)):
        with tempfile.TemporaryDirectory(dir=cache) as scratch:  # so that no other process sees half a file
            draft = os.path.join(scratch, name)
            if name in links:
                os.symlink(links[name], draft)
            else:
                with open(draft, "wb") as own:
                    own.write(os.fsencode(LIBRARY) + b"\n")
            os.replace(draft, os.path.join(folder, name))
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

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> None:
        if fullname == "pyopencl":
            register()


def await_import() -> None:
    if not any(isinstance(finder, ImportWatch) for finder in sys.meta_path):
        sys.meta_path.insert(0, ImportWatch())
