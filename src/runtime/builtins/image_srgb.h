// Between sRGB and linear colours. The first three stored channels are converted, and the fourth, alpha, is linear.
//
// Each curve is a polynomial, which takes a fraction of the time of a gather from a table. scripts/fit_srgb.py prints
// the coefficients, which start with the constant term.
#pragma once

#include "overloads.h"

// 255 times the linear value of the code 255 - x. Its relative error is at most 3.8e-04.
static constant float kLinearFromSrgb[] = {0x1.fep+7f, -0x1.24262ep+1f, 0x1.93a9a2p-8f, -0x1.773f28p-18f, 0x1.7b3f46p-27f, -0x1.bc34dp-36f};
// The sRGB value of x squared. Its error in codes is at most 1.8e-02.
static constant float kSrgbFromLinear[] = {-0x1.66ac92p-5f, 0x1.9fbaap+0f, -0x1.3685dep+1f, 0x1.a1dc6p+2f, -0x1.7a0f54p+3f, 0x1.9b0f86p+3f, -0x1.e3c18ap+2f, 0x1.d81e4p+0f};

static inline float4 horner(float4 x, constant float* coefficients, int count) {
#pragma clang fp contract(on)
  float4 sum = coefficients[count - 1];
  for (int i = count - 2; i >= 0; --i) sum = sum * x + coefficients[i];
  return sum;
}
#define HORNER(x, coefficients) horner(x, coefficients, sizeof(coefficients) / sizeof(float))

// Takes codes, and gives values on the same scale of 0 to 255. Black and white are exact.
SPECIALISED static inline float4 linearFromSrgb(float4 codes) {
  float4 linear = codes <= 0.04045f * 255 ? codes * (1 / 12.92f) : HORNER(255.0f - codes, kLinearFromSrgb);
  return (float4)(linear.xyz, codes.w);
}

// On the scale of 0 to 1. A NaN stays one, and what is out of range stays out of it.
SPECIALISED static inline float4 srgbFromLinear(float4 linear) {
  float4 root = __builtin_elementwise_sqrt(linear < 1.0f ? linear : 1.0f);
  float4 encoded = linear >= 0.0031308f ? HORNER(root, kSrgbFromLinear) : linear * 12.92f;
  return (float4)(encoded.xyz, linear.w);
}
