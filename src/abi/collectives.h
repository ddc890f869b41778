// What the library's group functions and the compiler agree on. This is both C++ and OpenCL C.
#pragma once

#ifdef __cplusplus
namespace weft {
#endif

// How a reduction or a scan combines two values. Reals take the signed forms.
enum Combine {
  kCombineAdd,
  kCombineMul,
  kCombineSignedMin,
  kCombineSignedMax,
  kCombineUnsignedMin,
  kCombineUnsignedMax,
  kCombineAnd,
  kCombineOr,
  kCombineXor,
};

// WorkContext::exchange starts with two arrays for the work-group functions, each with 8 bytes for every sub-group.
// What sub-groups need when their work-items run one at a time follows.
enum ExchangeLayout {
  kExchangeArrayBytes = 4096,
  kExchangeGroupBytes = 2 * kExchangeArrayBytes,
  kExchangeItemBytes = 24,
};

#ifdef __cplusplus
}  // namespace weft
#endif
