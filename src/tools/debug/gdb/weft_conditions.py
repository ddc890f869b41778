"""Rewrites the conditions of breakpoints that gdb would get wrong in OpenCL C."""

import json
import re
from collections.abc import Iterator

import gdb

TOKEN = re.compile(r"""(['"])(?:\\.|.)*?\1|&&|\|\||::|.""")
COMPONENT = re.compile(r"[\w)\]]\s*\.\s*([xyzw]{1,4}|[sS][0-9a-fA-F]+|lo|hi|even|odd)\b")
LATE = "$_weft_late"


def inverts_and() -> bool:
    """gdb 13 gets && the wrong way round in OpenCL C."""
    return bool(gdb.execute("with language opencl -- output 1 && 1", to_string=True) == "0")


def without_and(tokens: Iterator[str]) -> str:
    """Rewrites `a && b` as `!(!(a) || !(b))`, up to the bracket that closes this level."""
    done, operands = "", [""]

    def conjunction() -> str:
        negated = " || ".join(f"!({operand.strip()})" for operand in operands)
        return operands[0] if len(operands) == 1 else f"!({negated})"

    for token in tokens:
        if token in (")", "]"):
            return done + conjunction() + token
        if token == "&&":
            operands.append("")
        elif token in ("||", "?", ":", ","):
            done, operands = done + conjunction() + token, [""]
        else:
            operands[-1] += token + (without_and(tokens) if token in ("(", "[") else "")
    return done + conjunction()


class Late(gdb.Function):  # type: ignore[misc]
    """Whether the condition in this string holds. gdb reads a condition in the language that was current when its
    breakpoint was made, and only OpenCL C has the components of vectors."""

    def invoke(self, condition: gdb.Value) -> int:
        language = "opencl" if gdb.selected_frame().language() == "opencl" else "auto"
        with gdb.with_parameter("language", language):
            return int(bool(gdb.parse_and_eval(condition.string())))


class Conditions:
    def __init__(self) -> None:
        self.mends_and = inverts_and()
        Late(LATE.removeprefix("$"))

    def mended(self, condition: str) -> str:
        if condition.startswith(LATE):
            return condition
        if self.mends_and:
            condition = without_and(token[0] for token in TOKEN.finditer(condition))
        return f"{LATE}({json.dumps(condition, ensure_ascii=False)})" if COMPONENT.search(condition) else condition
