#!/usr/bin/python3 -B
"""Scores a checker: it must find each case's bug at the right line, and report nothing in the clean programs."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from case_file import KINDS, Case
from checkers import TOOLS, Finding, Outcome, Tool

FOUND, WRONG_LINE, MISSED = "found", "wrong line", "missed"
CLEAN, FALSE_ALARM, CRASHED = "clean", "false alarm", "crashed"


def is_located(case: Case, finding: Finding, kind: str) -> bool:
    """Does the finding, taken as this kind, point at the fault?"""
    if kind == "api":
        return case.call in finding.text
    if kind in ("queue-race", "host-memory"):
        return True
    if kind == "data-race":
        return len(finding.lines) == 2 and set(finding.lines) <= case.lines
    return bool(case.lines.intersection(finding.lines))


def summarize(findings: Sequence[Finding]) -> str:
    return ", ".join(list(dict.fromkeys(map(str, findings)))[:3])


def judge_bug(case: Case, outcome: Outcome) -> tuple[str, str]:
    matches = [(f, kind) for f in outcome.findings for kind in f.kinds if kind in case.kinds]
    if any(is_located(case, finding, kind) for finding, kind in matches):
        return FOUND, outcome.failure and f"then {outcome.failure}"
    if matches:
        wanted = sorted(case.lines) or case.call
        return WRONG_LINE, f"wanted {wanted}, got {summarize([f for f, _ in matches])}"
    if outcome.failure:
        return CRASHED, outcome.failure
    return MISSED, f"got only {summarize(outcome.findings)}" if outcome.findings else ""


def judge_clean(outcome: Outcome) -> tuple[str, str]:
    if outcome.findings:
        return FALSE_ALARM, summarize(outcome.findings)
    return (CRASHED, outcome.failure) if outcome.failure else (CLEAN, "")


def score(cases: Sequence[Case], tool: Tool, options: argparse.Namespace) -> bool:
    """Run and print every case; return whether the score is perfect."""
    verdicts: dict[str, list[str]] = {kind: [] for kind in KINDS}
    twins = []
    for case in cases:
        bug, bug_note = "-", ""
        if case.kinds:
            bug, bug_note = judge_bug(case, tool(case, True, options))
            verdicts[case.kinds[0]].append(bug)
        twin, twin_note = judge_clean(tool(case, False, options))
        twins.append(twin)
        notes = [f"[{who}: {note}]" for who, note in (("bug", bug_note), ("twin", twin_note)) if note]
        print(f"{case.name:32} {bug:11} {twin:12} {' '.join(notes)}".rstrip(), flush=True)
    print()
    for kind, results in verdicts.items():
        if results:
            print(f"{kind:20} {results.count(FOUND)}/{len(results)}")
    bugs = [verdict for results in verdicts.values() for verdict in results]
    found, alarms = bugs.count(FOUND), len(twins) - twins.count(CLEAN)
    print(
        f"bugs: {bugs.count(WRONG_LINE)} wrong line, {bugs.count(MISSED)} missed, "
        f"{bugs.count(CRASHED)} crashed; clean programs: {twins.count(CRASHED)} crashed "
        "(counted as false alarms)"
    )
    print(f"found {found}/{len(bugs)} at the right line, {alarms} false alarms on {len(twins)} clean programs")
    return found == len(bugs) and alarms == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", choices=TOOLS, required=True, help="the checker to score")
    parser.add_argument(
        "--cases", type=Path, metavar="DIR", default=Path(__file__).with_name("cases"), help="where the .case files are"
    )
    parser.add_argument("--timeout", type=float, default=30, help="seconds for each program")
    parser.add_argument("--oclgrind-optimized", action="store_true", help="do not give Oclgrind -cl-opt-disable")
    parser.add_argument("names", nargs="*", metavar="NAME", help="case names or kinds")
    options = parser.parse_args()

    cases = [Case.load(path) for path in sorted(options.cases.rglob("*.case"))]
    if options.names:
        wanted = set(options.names)
        cases = [case for case in cases if wanted & {case.name, *case.kinds[:1]}]
        if unknown := wanted - {key for case in cases for key in (case.name, *case.kinds[:1])}:
            parser.error(f"no such case or kind: {', '.join(sorted(unknown))}")
    if not cases:
        parser.error(f"no .case files under {options.cases}")
    return 0 if score(cases, TOOLS[options.tool], options) else 1


if __name__ == "__main__":
    sys.exit(main())
