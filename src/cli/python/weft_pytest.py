"""A pytest plug-in that fails each test during which Weft's checker has a finding.

Every pytest of an installation loads it, so it must load in Python 3.6 and old releases of pytest. Hence the quotes.
"""

import json
import os
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

# In share/weft/python and in site-packages alike, this file is three folders below the prefix.
LIBRARY = Path(__file__).resolve().parents[3] / "lib/libweft.so"

Finding = Any  # a line of the report


def describe_place(place: Finding, level: str, message: str) -> str:
    position = ":".join(str(place[key]) for key in ("file", "line", "column") if key in place) or "weft"
    quote = f"\n{place['line']:5} | {place['source']}" if "source" in place else ""
    return "".join(c if c.isprintable() or c in "\n\t" else "?" for c in f"{position}: {level}: {message}{quote}")


def describe(finding: Finding, is_repeat: bool) -> str:
    lines = [describe_place(finding, "error", f"{finding['message']} [{finding['kind']}]")]
    if "host_file" in finding:
        lines.append(f"weft: note: {finding['file']} comes from {finding['host_file']}:{finding['host_line']}")
    lines += [describe_place(call, "note", "called here") for call in finding.get("calls", [])]
    lines += [describe_place(note, "note", note["message"]) for note in finding.get("notes", [])]
    if "work_item" in finding:
        lines.append(f"weft: note: in kernel `{finding['kernel']}`, work-item {tuple(finding['work_item'])}")
    if is_repeat:
        lines.append("weft: note: the details are those of its first occurrence, before this test")
    return "\n".join(lines)


class Findings:
    """Watches the report, in which a repeat only raises the count of its line."""

    def __init__(self, config: "pytest.Config") -> None:
        self.shared = os.environ.get("WEFT_REPORT")
        # Under xdist, the findings of other workers must not count against this one's tests.
        self.is_own = not self.shared or "PYTEST_XDIST_WORKER" in os.environ
        if self.is_own:
            descriptor, os.environ["WEFT_REPORT"] = tempfile.mkstemp(prefix="weft-")
            os.close(descriptor)
        self.path = Path(os.environ["WEFT_REPORT"])
        self.counts: dict[int, int] = {}
        self.take()
        self.outside_tests: list[str] = []
        config.add_cleanup(self.close)

    def take(self) -> "list[str]":
        texts = []
        for number, line in enumerate(self.path.read_bytes().split(b"\n")[:-1] if self.path.exists() else []):
            try:
                finding = json.loads(line)
            except ValueError:
                continue  # a process was killed as it wrote
            if finding["count"] != self.counts.get(number):
                texts.append(describe(finding, number in self.counts))
                self.counts[number] = finding["count"]
        return texts

    def close(self) -> None:
        if self.is_own and self.shared:
            with open(self.shared, "ab") as shared:
                shared.write(self.path.read_bytes())
        if self.is_own:
            self.path.unlink()

    @pytest.hookimpl(tryfirst=True)  # type: ignore[misc]
    def pytest_runtest_setup(self) -> None:
        self.outside_tests += self.take()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[misc]
    def pytest_runtest_makereport(self) -> "Generator[None, Any, None]":
        report = (yield).get_result()
        text = "\n".join(self.take())
        if text and report.failed:
            report.sections.append(("Weft's findings", text))
        elif text and not hasattr(report, "wasxfail"):
            report.outcome, report.longrepr = "failed", text

    def pytest_sessionfinish(self, session: "pytest.Session") -> None:
        self.outside_tests += self.take()
        if self.outside_tests and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.outside_tests:
            terminalreporter.section("Weft's findings outside any test")
            terminalreporter.line("\n".join(self.outside_tests))


def pytest_addoption(parser: "pytest.Parser") -> None:
    parser.addoption("--weft-check", action="store_true", help="run on Weft, and fail each test that has a finding")


def pytest_load_initial_conftests(early_config: "pytest.Config") -> None:
    """Runs before any conftest.py can load OpenCL, which reads the environment once."""
    if early_config.known_args_namespace.weft_check:
        os.environ.update(OCL_ICD_VENDORS=str(LIBRARY), OCL_ICD_FILENAMES=str(LIBRARY), WEFT_PYTEST="1")
        if os.environ.get("WEFT_CHECK", "") in ("", "0"):
            os.environ["WEFT_CHECK"] = "1"
    if os.environ.get("WEFT_PYTEST") == "1":
        early_config.pluginmanager.register(Findings(early_config))
