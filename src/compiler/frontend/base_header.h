// What Weft adds to Clang's header of OpenCL C types and constants.

// Clang's own, which has the same bits, is no constant expression.
#undef NAN
#define NAN __builtin_nanf("0x3fffff")

// GPUs take halves without the pragma.
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

#ifdef __weft_opencl_c_3_1
#define CL_VERSION_3_1 310
#undef __OPENCL_C_VERSION__
#define __OPENCL_C_VERSION__ 310
#endif

#undef __opencl_c_pipes
#undef __opencl_c_device_enqueue

#if defined(cl_intel_subgroups) && defined(__weft_declares_intel_subgroups)
#define __WEFT_FUNCTION __attribute__((overloadable, convergent))
#define __WEFT_SHUFFLES(T)                                      \
  __WEFT_FUNCTION T intel_sub_group_shuffle(T, unsigned);         \
  __WEFT_FUNCTION T intel_sub_group_shuffle_down(T, T, unsigned); \
  __WEFT_FUNCTION T intel_sub_group_shuffle_up(T, T, unsigned);   \
  __WEFT_FUNCTION T intel_sub_group_shuffle_xor(T, unsigned);
#define __WEFT_VECTOR_SHUFFLES(T, N2, N3, N4, N8, N16) \
  __WEFT_SHUFFLES(T) __WEFT_SHUFFLES(N2) __WEFT_SHUFFLES(N3) __WEFT_SHUFFLES(N4) __WEFT_SHUFFLES(N8) __WEFT_SHUFFLES(N16)
#define __WEFT_BLOCKS(T, read, write)                                        \
  __WEFT_FUNCTION T read(const __global unsigned*);                            \
  __WEFT_FUNCTION T read(__read_only image2d_t, int2);                  \
  __WEFT_FUNCTION void write(__global unsigned*, T);                           \
  __WEFT_FUNCTION void write(__write_only image2d_t, int2, T);          \
  __WEFT_READ_WRITE_BLOCKS(T, read, write)
#ifdef __opencl_c_read_write_images
#define __WEFT_READ_WRITE_BLOCKS(T, read, write)               \
  __WEFT_FUNCTION T read(__read_write image2d_t, int2); \
  __WEFT_FUNCTION void write(__read_write image2d_t, int2, T);
#else
#define __WEFT_READ_WRITE_BLOCKS(T, read, write)
#endif
__WEFT_VECTOR_SHUFFLES(int, int2, int3, int4, int8, int16)
__WEFT_VECTOR_SHUFFLES(uint, uint2, uint3, uint4, uint8, uint16)
__WEFT_VECTOR_SHUFFLES(float, float2, float3, float4, float8, float16)
__WEFT_SHUFFLES(long)
__WEFT_SHUFFLES(ulong)
__WEFT_SHUFFLES(half)
__WEFT_SHUFFLES(double)
__WEFT_BLOCKS(uint, intel_sub_group_block_read, intel_sub_group_block_write)
__WEFT_BLOCKS(uint2, intel_sub_group_block_read2, intel_sub_group_block_write2)
__WEFT_BLOCKS(uint4, intel_sub_group_block_read4, intel_sub_group_block_write4)
__WEFT_BLOCKS(uint8, intel_sub_group_block_read8, intel_sub_group_block_write8)
// Programs for halves take these parts of cl_intel_subgroups_short for granted.
#define __WEFT_SHORT_BLOCKS(T, read, write)               \
  __WEFT_FUNCTION T read(const __global unsigned short*); \
  __WEFT_FUNCTION void write(__global unsigned short*, T);
__WEFT_VECTOR_SHUFFLES(short, short2, short3, short4, short8, short16)
__WEFT_VECTOR_SHUFFLES(ushort, ushort2, ushort3, ushort4, ushort8, ushort16)
__WEFT_SHORT_BLOCKS(ushort, intel_sub_group_block_read_us, intel_sub_group_block_write_us)
__WEFT_SHORT_BLOCKS(ushort2, intel_sub_group_block_read_us2, intel_sub_group_block_write_us2)
__WEFT_SHORT_BLOCKS(ushort4, intel_sub_group_block_read_us4, intel_sub_group_block_write_us4)
__WEFT_SHORT_BLOCKS(ushort8, intel_sub_group_block_read_us8, intel_sub_group_block_write_us8)
#endif

// The specification lacks these, but the header that other compilers read has them.
#if defined(__opencl_c_read_write_images) && defined(__weft_declares_read_write_mipmaps)
#define __WEFT_MIPMAP(form, Color, Image, Real, Whole, Gradient)                                                    \
  __attribute__((overloadable, pure)) Color read_image##form(__read_write Image, sampler_t, Real, float);           \
  __attribute__((overloadable, pure)) Color read_image##form(__read_write Image, sampler_t, Real, Gradient, Gradient); \
  __attribute__((overloadable)) void write_image##form(__read_write Image, Whole, int, Color);
#define __WEFT_COLOR_MIPMAPS(form, Color)                           \
  __WEFT_MIPMAP(form, Color, image1d_t, float, int, float)          \
  __WEFT_MIPMAP(form, Color, image1d_array_t, float2, int2, float)  \
  __WEFT_MIPMAP(form, Color, image2d_t, float2, int2, float2)       \
  __WEFT_MIPMAP(form, Color, image2d_array_t, float4, int4, float2) \
  __WEFT_MIPMAP(form, Color, image3d_t, float4, int4, float4)
__WEFT_COLOR_MIPMAPS(f, float4)
__WEFT_COLOR_MIPMAPS(i, int4)
__WEFT_COLOR_MIPMAPS(ui, uint4)
__WEFT_MIPMAP(f, float, image2d_depth_t, float2, int2, float2)
__WEFT_MIPMAP(f, float, image2d_array_depth_t, float4, int4, float2)
#endif
