#!/usr/bin/env python3
"""Fits every approximation of the math built-ins, and writes src/runtime/builtins/math_coefficients.h.

Needs mpmath (Debian's python3-mpmath). The fits are minimax, by Remez exchange on a grid.
"""

import itertools
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mpmath import mp

Real = Any  # mpmath has no type annotations
Function = Callable[[Real], Real]

OUTPUT = Path(__file__).resolve().parent.parent / "src/runtime/builtins/math_coefficients.h"
GRID_POINTS = 400
MAX_EXCHANGES = 40
mp.dps = 80


@dataclass(frozen=True)
class Precision:
    name: str
    bits: int
    suffix: str


FLOAT = Precision("float", 24, "f")
DOUBLE = Precision("double", 53, "")


@dataclass(frozen=True)
class Fit:
    """P(x) / Q(x) close to `target`, with Q(0) = 1. `weight` turns their difference into the result's relative error."""

    name: str
    formula: str
    target: Function
    weight: Function
    interval: tuple[float, float]
    terms: int
    denominator_terms: int = 1
    one_at_zero: bool = False
    knee: float = 0  # if set, the grid is even in x / (x + knee), which suits a long interval


def grid(fit: Fit) -> list[Real]:
    low, high = (mp.mpf(x) / (x + fit.knee) if fit.knee else mp.mpf(x) for x in fit.interval)
    nodes = (low + (high - low) * mp.sinpi((i + 0.5) / (2 * GRID_POINTS)) ** 2 for i in range(GRID_POINTS))
    return [fit.knee * u / (1 - u) if fit.knee else u for u in nodes]


def evaluate(coefficients: Sequence[Real], x: Real) -> Real:
    return mp.polyval(list(reversed(coefficients)), x)


def alternating_peaks(errors: Sequence[Real], count: int) -> list[int]:
    runs = itertools.groupby(range(len(errors)), key=lambda i: bool(errors[i] > 0))
    peaks = [max(run, key=lambda i: float(abs(errors[i]))) for _, run in runs]
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def remez(fit: Fit) -> tuple[list[Real], list[Real], Real]:
    """Returns P, Q and the largest weighted error."""
    points = [(x, fit.target(x), abs(fit.weight(x))) for x in grid(fit)]
    fixed = [mp.one] if fit.one_at_zero else []
    free = fit.terms - len(fixed)
    unknowns = free + fit.denominator_terms
    reference = [(2 * i + 1) * GRID_POINTS // (2 * unknowns) for i in range(unknowns)]
    q = [mp.one]
    for _ in range(MAX_EXCHANGES):
        # P - fQ = ±EQ / w is linear once the Q on the right is the previous one; a few rounds settle it.
        for _ in range(4 if fit.denominator_terms > 1 else 1):
            chosen = [points[i] for i in reference]
            rows = [
                [x**k for k in range(len(fixed), fit.terms)]
                + [-f * x**k for k in range(1, fit.denominator_terms)]
                + [(-1) ** i * evaluate(q, x) / w]
                for i, (x, f, w) in enumerate(chosen)
            ]
            *solution, level = mp.lu_solve(rows, [f - sum(fixed) for _, f, _ in chosen])
            p, q = fixed + solution[:free], [mp.one, *solution[free:]]
        errors = [w * (evaluate(p, x) / evaluate(q, x) - f) for x, f, w in points]
        worst = max(abs(error) for error in errors)
        if worst < 1.01 * abs(level):
            return p, q, worst
        reference = alternating_peaks(errors, unknowns)
        if len(reference) < unknowns:
            break
    raise ArithmeticError(f"the fit of {fit.name} does not converge; change its number of terms or its knee")


def odd(name: str, label: str, f: Function, slope: Real, limit: float, terms: int, power: int = 3) -> Fit:
    """f(x) = slope x + x^power P(x^2) for |x| < limit."""
    return Fit(
        name,
        label,
        lambda z: (f(mp.sqrt(z)) - slope * mp.sqrt(z)) / mp.sqrt(z) ** power,
        lambda z: mp.sqrt(z) ** power / f(mp.sqrt(z)),
        (0, limit**2),
        terms,
    )


def exponential(name: str, label: str, base: Real, terms: int) -> Fit:
    reach = float(0.5001 / mp.log(base, 2))
    return Fit(name, label, lambda x: (base**x - 1) / x, lambda x: x / base**x, (-reach, reach), terms)


def scaled_erfc(x: Real) -> Real:
    return mp.erfc(x) * mp.exp(x * x)


def erf_over_x(z: Real) -> Real:
    return mp.erf(mp.sqrt(z)) / mp.sqrt(z)


def stirling_remainder(x: Real) -> Real:
    return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


def fits(precision: Precision) -> Iterator[Fit]:
    single = precision is FLOAT

    def terms(for_float: int, for_double: int) -> int:
        return for_float if single else for_double

    yield exponential("Exp", "e^x = 1 + x P(x)", mp.e, terms(5, 11))
    yield exponential("Exp2", "2^x = 1 + x P(x)", mp.mpf(2), terms(5, 11))
    yield exponential("Exp10", "10^x = 1 + x P(x)", mp.mpf(10), terms(6, 11))
    yield exponential("PowExp2", "2^x = 1 + x P(x)", mp.mpf(2), terms(6, 11))
    yield Fit(
        "Expm1",
        "e^x - 1 = x + x^2 P(x)",
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / mp.expm1(x),
        (-0.3467, 0.3467),
        terms(5, 11),
    )
    yield odd("Sinh", "sinh x = x + x^3 P(x^2)", mp.sinh, 1, 1, terms(3, 7))

    reach, slope = 0.1716, 2 / mp.ln2  # (m - 1) / (m + 1) for m between sqrt(1/2) and sqrt(2)
    if single:
        yield Fit(
            "Log",
            "log(1 + x) = x + x^2 P(x)",
            lambda x: (mp.log1p(x) - x) / x**2,
            lambda x: x**2 / mp.log1p(x),
            (-0.2929, 0.4143),
            8,
        )
        label = "log2((1 + x) / (1 - x)) = (2 / ln 2) x + x^3 P(x^2)"
        yield odd("PowLog2", label, lambda x: slope * mp.atanh(x), slope, reach, 3)
    else:
        yield odd("Log", "log((1 + x) / (1 - x)) = 2x + x^3 P(x^2)", lambda x: 2 * mp.atanh(x), 2, reach, 7)
        label = "log2((1 + x) / (1 - x)) - (2 / ln 2) x^3 / 3 = (2 / ln 2) x + x^5 P(x^2)"
        yield odd("PowLog2", label, lambda x: slope * (mp.atanh(x) - x**3 / 3), slope, reach, 7, power=5)

    # Range reduction in float overshoots a little for the largest angles that it takes.
    quarter_turn, eighth_turn = (1.665, 0.83) if single else (1.571, 0.786)
    yield odd("Sin", "sin x = x + x^3 P(x^2)", mp.sin, 1, quarter_turn, terms(4, 8))
    yield odd("ShortSin", "sin x = x + x^3 P(x^2)", mp.sin, 1, eighth_turn, terms(3, 6))
    yield Fit(
        "ShortCos",
        "cos x = 1 + x^2 P(x^2)",
        lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
        lambda z: z / mp.cos(mp.sqrt(z)),
        (0, eighth_turn**2),
        terms(3, 7),
    )
    yield odd("Cot", "x^2 cot x = x + x^3 P(x^2)", lambda x: x * x * mp.cot(x), 1, eighth_turn, terms(4, 9))
    yield odd("Asin", "asin x = x + x^3 P(x^2)", mp.asin, 1, 0.5, terms(5, 12))
    yield odd("Atan", "atan x = x + x^3 P(x^2)", mp.atan, 1, 1, terms(8, 20))

    reach, sizes = (3.92, (6, 6)) if single else (1, (12, 1))
    yield Fit("Erf", "erf x / x, in x^2", erf_over_x, lambda z: 1 / erf_over_x(z), (0, reach**2), *sizes)
    reach, sizes = (10.1, (5, 6)) if single else (27.3, (10, 11))
    yield Fit("Erfc", "e^(x^2) erfc x", scaled_erfc, lambda x: 1 / scaled_erfc(x), (0, reach), *sizes, True, 3)

    if not single:
        yield Fit(
            "Gamma",
            "1 / gamma(1 + x) = 1 + x P(x)",
            lambda x: (mp.rgamma(1 + x) - 1) / x,
            lambda x: x / (mp.rgamma(1 + x) - 1),
            (-0.5, 0.5),
            16,
        )
        yield Fit(
            "Stirling",
            "log gamma y = (y - 1/2) log y - y + log(2 pi) / 2 + P(1 / y^2) / y",
            lambda z: stirling_remainder(1 / mp.sqrt(z)) / mp.sqrt(z),
            mp.sqrt,
            (0, 1 / 256),
            5,
        )


def rounded(value: Real, bits: int, mode: str = "n") -> Real:
    return mp.fadd(value, 0, prec=bits, rounding=mode)


def split(value: Real, part_bits: Sequence[int], mode: str = "n") -> list[Real]:
    parts: list[Real] = []
    for bits in part_bits:
        parts.append(rounded(value - sum(parts), bits, mode))
    return parts


def array(name: str, element: str, literals: Sequence[str]) -> str:
    return f"static constant {element} k{name}[] = {{{', '.join(literals)}}};"


def real_array(name: str, values: Sequence[Real], precision: Precision) -> str:
    def literal(value: Real) -> str:
        digits, exponent = float(rounded(value, precision.bits)).hex().split("p")
        return f"{digits.rstrip('0').rstrip('.')}p{exponent}{precision.suffix}"

    return array(name, precision.name, [literal(value) for value in values])


def constants(precision: Precision) -> Iterator[str]:
    full = precision.bits
    short = full - (8 if precision is FLOAT else 11)
    yield "// Constants as sums. Any exponent times the first part of these two is exact."
    yield "// Their parts have one sign, so that an infinite exponent times them sums to an infinity."
    yield real_array("Ln2Parts", split(mp.ln2, (short, full)), precision)
    yield real_array("Log10Of2Parts", split(mp.log10(2), (short, full), "d"), precision)
    yield real_array("TwoOverLn2Parts", split(2 / mp.ln2, (full, full)), precision)
    if precision is DOUBLE:
        yield real_array("TwoThirdsOverLn2Parts", split(2 / mp.ln2 / 3, (full, full)), precision)
    yield "// Every part is positive, so that range reduction keeps the sign of zero."
    yield real_array("PiParts", split(+mp.pi, (full, full, full), "d"), precision)


def section(precision: Precision) -> Iterator[str]:
    yield from constants(precision)
    for fit in fits(precision):
        p, q, error = remez(fit)
        low, high = fit.interval
        yield f"\n// {fit.formula}. Fitted on [{low:.4g}, {high:.4g}] to a relative error of {float(error):.1e}."
        yield real_array(fit.name, p, precision)
        if len(q) > 1:
            yield real_array(fit.name + "Denominator", q, precision)


def turns_per_radian() -> Iterator[str]:
    words = 21
    with mp.workprec(64 * words + 64):
        bits = int(mp.ldexp(1 / (2 * mp.pi), 64 * (words - 2)))
    yield "\n// 1 / (2 pi) in fixed point, most significant word first. The point comes after the second word."
    yield array("TurnsPerRadian", "ulong", [f"{(bits >> 64 * i) % 2**64:#018x}" for i in reversed(range(words))])


def main() -> None:
    lines = [
        "// Written by scripts/fit_math.py. Coefficients start with the constant term; errors are before their rounding.",
        "#pragma once\n\n#if REAL_BITS == 32\n",
        *section(FLOAT),
        "\n#else\n",
        *section(DOUBLE),
        *turns_per_radian(),
        "\n#endif\n",
    ]
    OUTPUT.write_text("\n".join(lines))
    subprocess.run(["clang-format-22", "-i", OUTPUT], check=True)


if __name__ == "__main__":
    main()
