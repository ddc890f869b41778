// How a family defines its overloads. Every built-in is already declared, so any of them may be called from anywhere.
#pragma once

#include "intrinsics.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// A function that programs call. Calls between these stay calls until launch.
#define BUILTIN __attribute__((overloadable))

// A function of one family, inlined when the library is built. So is any other static function.
#define HELPER static inline __attribute__((overloadable))

// A large helper that stays a call in the library and is inlined at launch, where its constant arguments prune it.
#define SPECIALISED __attribute__((section("specialised")))

// Tables. Each calls M(row..., extra arguments...) once for every row. A table cannot be used inside itself.

// M(type, unsigned type of the same size, bits)
#define EACH_SIGNED(M, ...)                       \
  M(char, uchar, 8 __VA_OPT__(, ) __VA_ARGS__)    \
  M(short, ushort, 16 __VA_OPT__(, ) __VA_ARGS__) \
  M(int, uint, 32 __VA_OPT__(, ) __VA_ARGS__)     \
  M(long, ulong, 64 __VA_OPT__(, ) __VA_ARGS__)
#define EACH_UNSIGNED(M, ...)                      \
  M(uchar, uchar, 8 __VA_OPT__(, ) __VA_ARGS__)    \
  M(ushort, ushort, 16 __VA_OPT__(, ) __VA_ARGS__) \
  M(uint, uint, 32 __VA_OPT__(, ) __VA_ARGS__)     \
  M(ulong, ulong, 64 __VA_OPT__(, ) __VA_ARGS__)
#define EACH_REAL(M, ...)                       \
  M(float, uint, 32 __VA_OPT__(, ) __VA_ARGS__) \
  M(double, ulong, 64 __VA_OPT__(, ) __VA_ARGS__)
#define FOR_HALF(M, ...) M(half, ushort, 16 __VA_OPT__(, ) __VA_ARGS__)
#define EACH_INTEGER(M, ...) EACH_SIGNED(M, __VA_ARGS__) EACH_UNSIGNED(M, __VA_ARGS__)
#define EACH_TYPE(M, ...) EACH_INTEGER(M, __VA_ARGS__) EACH_REAL(M, __VA_ARGS__)

// M(components). The scalar's row is empty, so that T##N names its type too.
#define EACH_VECTOR_WIDTH(M, ...) \
  M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define EACH_WIDTH(M, ...) M(, __VA_ARGS__) EACH_VECTOR_WIDTH(M, __VA_ARGS__)

// The generic address space. The library is built without that feature, so that its own pointers stay private.
#define any_space __attribute__((address_space(4)))

// M(address space)
#define EACH_WRITABLE_SPACE(M, ...) \
  M(global, __VA_ARGS__) M(local, __VA_ARGS__) M(private, __VA_ARGS__) M(any_space, __VA_ARGS__)
#define EACH_SPACE(M, ...) EACH_WRITABLE_SPACE(M, __VA_ARGS__) M(constant, __VA_ARGS__)

// M(0, ...), M(1, ...) and so on, separated by commas.
#define COMPONENTS_2(M, ...) M(0, __VA_ARGS__), M(1, __VA_ARGS__)
#define COMPONENTS_3(M, ...) COMPONENTS_2(M, __VA_ARGS__), M(2, __VA_ARGS__)
#define COMPONENTS_4(M, ...) COMPONENTS_3(M, __VA_ARGS__), M(3, __VA_ARGS__)
#define COMPONENTS_8(M, ...) \
  COMPONENTS_4(M, __VA_ARGS__), M(4, __VA_ARGS__), M(5, __VA_ARGS__), M(6, __VA_ARGS__), M(7, __VA_ARGS__)
#define COMPONENTS_16(M, ...)                                                                                 \
  COMPONENTS_8(M, __VA_ARGS__), M(8, __VA_ARGS__), M(9, __VA_ARGS__), M(10, __VA_ARGS__), M(11, __VA_ARGS__), \
      M(12, __VA_ARGS__), M(13, __VA_ARGS__), M(14, __VA_ARGS__), M(15, __VA_ARGS__)

// Given the scalar overload `R name(A, ...)`, these define the five vector overloads component by component.
// In the suffix, V is an argument that becomes a vector and S one that stays a scalar:
//
//   BUILTIN float ldexp(float x, int n) { ... }
//   VECTORIZE_VV(float, ldexp, float, int)  // floatN ldexp(floatN, intN)
//   VECTORIZE_VS(float, ldexp, float, int)  // floatN ldexp(floatN, int)
#define VECTORIZE_V(R, name, A) EACH_VECTOR_WIDTH(DEFINE_V, R, name, A)
#define VECTORIZE_VV(R, name, A, B) EACH_VECTOR_WIDTH(DEFINE_VV, R, name, A, B)
#define VECTORIZE_VS(R, name, A, B) EACH_VECTOR_WIDTH(DEFINE_VS, R, name, A, B)
#define VECTORIZE_SV(R, name, A, B) EACH_VECTOR_WIDTH(DEFINE_SV, R, name, A, B)
#define VECTORIZE_VVV(R, name, A, B, C) EACH_VECTOR_WIDTH(DEFINE_VVV, R, name, A, B, C)
#define VECTORIZE_VVS(R, name, A, B, C) EACH_VECTOR_WIDTH(DEFINE_VVS, R, name, A, B, C)
#define VECTORIZE_VSS(R, name, A, B, C) EACH_VECTOR_WIDTH(DEFINE_VSS, R, name, A, B, C)
#define VECTORIZE_SSV(R, name, A, B, C) EACH_VECTOR_WIDTH(DEFINE_SSV, R, name, A, B, C)

// P is a second result. Given `R name(A, private P*)` or `R name(A, B, private P*)`, these define every other
// width and address space.
#define VECTORIZE_VP(R, name, A, P)           \
  EACH_VECTOR_WIDTH(DEFINE_VP, R, name, A, P) \
  EACH_WIDTH(FORWARD_VP, global, R, name, A, P) EACH_WIDTH(FORWARD_VP, local, R, name, A, P) \
  EACH_WIDTH(FORWARD_VP, any_space, R, name, A, P)
#define VECTORIZE_VVP(R, name, A, B, P)           \
  EACH_VECTOR_WIDTH(DEFINE_VVP, R, name, A, B, P) \
  EACH_WIDTH(FORWARD_VVP, global, R, name, A, B, P) EACH_WIDTH(FORWARD_VVP, local, R, name, A, B, P) \
  EACH_WIDTH(FORWARD_VVP, any_space, R, name, A, B, P)

// The rest serves the macros above.

#define CALL_WITH(i, name, ARGUMENTS) name(ARGUMENTS(i))
#define ARGUMENTS_V(i) a[i]
#define ARGUMENTS_VV(i) a[i], b[i]
#define ARGUMENTS_VS(i) a[i], b
#define ARGUMENTS_SV(i) a, b[i]
#define ARGUMENTS_VVV(i) a[i], b[i], c[i]
#define ARGUMENTS_VVS(i) a[i], b[i], c
#define ARGUMENTS_VSS(i) a[i], b, c
#define ARGUMENTS_SSV(i) a, b, c[i]
#define ARGUMENTS_VP(i) a[i], &parts[i]
#define ARGUMENTS_VVP(i) a[i], b[i], &parts[i]
#define PART(i, unused) parts[i]

#define DEFINE_BY_COMPONENT(N, R, name, ARGUMENTS, ...) \
  BUILTIN R##N name(__VA_ARGS__) { return (R##N)(COMPONENTS_##N(CALL_WITH, name, ARGUMENTS)); }
#define DEFINE_V(N, R, name, A) DEFINE_BY_COMPONENT(N, R, name, ARGUMENTS_V, A##N a)
#define DEFINE_VV(N, R, name, A, B) DEFINE_BY_COMPONENT(N, R, name, ARGUMENTS_VV, A##N a, B##N b)
#define DEFINE_VS(N, R, name, A, B) DEFINE_BY_COMPONENT(N, R, name, ARGUMENTS_VS, A##N a, B b)
#define DEFINE_SV(N, R, name, A, B) DEFINE_BY_COMPONENT(N, R, name, ARGUMENTS_SV, A a, B##N b)
#define DEFINE_VVV(N, R, name, A, B, C) DEFINE_BY_COMPONENT(N, R, name, ARGUMENTS_VVV, A##N a, B##N b, C##N c)
#define DEFINE_VVS(N, R, name, A, B, C) DEFINE_BY_COMPONENT(N, R, name, ARGUMENTS_VVS, A##N a, B##N b, C c)
#define DEFINE_VSS(N, R, name, A, B, C) DEFINE_BY_COMPONENT(N, R, name, ARGUMENTS_VSS, A##N a, B b, C c)
#define DEFINE_SSV(N, R, name, A, B, C) DEFINE_BY_COMPONENT(N, R, name, ARGUMENTS_SSV, A a, B b, C##N c)

#define DEFINE_TWO_RESULTS(N, R, name, P, ARGUMENTS, ...)            \
  BUILTIN R##N name(__VA_ARGS__, private P##N* second) {             \
    P parts[N];                                                      \
    R##N first = (R##N)(COMPONENTS_##N(CALL_WITH, name, ARGUMENTS)); \
    *second = (P##N)(COMPONENTS_##N(PART, ));                        \
    return first;                                                    \
  }
#define DEFINE_VP(N, R, name, A, P) DEFINE_TWO_RESULTS(N, R, name, P, ARGUMENTS_VP, A##N a)
#define DEFINE_VVP(N, R, name, A, B, P) DEFINE_TWO_RESULTS(N, R, name, P, ARGUMENTS_VVP, A##N a, B##N b)

#define FORWARD_VP(N, space, R, name, A, P)       \
  BUILTIN R##N name(A##N a, space P##N* second) { \
    P##N value;                                   \
    R##N first = name(a, &value);                 \
    *second = value;                              \
    return first;                                 \
  }
#define FORWARD_VVP(N, space, R, name, A, B, P)           \
  BUILTIN R##N name(A##N a, B##N b, space P##N* second) { \
    P##N value;                                           \
    R##N first = name(a, b, &value);                      \
    *second = value;                                      \
    return first;                                         \
  }
