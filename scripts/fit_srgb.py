#!/usr/bin/env python3
"""Fits the two sRGB curves, and prints the tables of src/runtime/builtins/image_srgb.h. Needs mpmath."""

from fit_math import FLOAT, Fit, Real, real_array, remez


def linear_below_white(steps: Real) -> Real:
    return ((1 - steps / 255 + 0.055) / 1.055) ** 2.4


DECODING = Fit(
    "LinearFromSrgb",
    "255 times the linear value of the code 255 - x. Its relative error",
    linear_below_white,
    lambda x: 1 / linear_below_white(x),
    interval=(0, 244),
    terms=6,
    one_at_zero=True,
)
ENCODING = Fit(
    "SrgbFromLinear",
    "The sRGB value of x squared. Its error in codes",
    lambda x: 1.055 * x ** (2 / 2.4) - 0.055,
    lambda _: 255,
    interval=(0.0031308**0.5, 1),
    terms=8,
)


def show(fit: Fit, scale: Real) -> None:
    coefficients, _, error = remez(fit)
    print(f"// {fit.formula} is at most {float(error):.1e}.")
    print(real_array(fit.name, [scale * c for c in coefficients], FLOAT))


if __name__ == "__main__":
    show(DECODING, 255)
    show(ENCODING, 1)
