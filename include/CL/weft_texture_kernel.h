/* The kernel side of weft_texture.hpp, in plain OpenCL C 1.2. Build with -I and the folder that holds CL/. */
#ifndef CL_WEFT_TEXTURE_KERNEL_H_
#define CL_WEFT_TEXTURE_KERNEL_H_

/* texture_view<T, N>. The first three declare a parameter, and WEFT_TEXTURE passes it on to a function. */
#define WEFT_TEXTURE_1D(name) read_only image1d_t name, sampler_t name##_sampler
#define WEFT_TEXTURE_2D(name) read_only image2d_t name, sampler_t name##_sampler
#define WEFT_TEXTURE_3D(name) read_only image3d_t name, sampler_t name##_sampler
#define WEFT_TEXTURE(name) name, name##_sampler

#define WEFT_READ_F(name, coordinate) read_imagef(name, name##_sampler, coordinate)
#define WEFT_READ_I(name, coordinate) read_imagei(name, name##_sampler, coordinate)
#define WEFT_READ_UI(name, coordinate) read_imageui(name, name##_sampler, coordinate)

/*
 * texture_binding<T>. `type` is char, uchar, short, ushort, int, uint, half or float, alone or as a vector of 2 or 4.
 * Halves and normalized integers come as floats, and an index outside the binding gives zeros.
 * WEFT_FETCH reads through the texture if WEFT_USE_TEXTURE is not 0 where it is used, and with a plain load if it is.
 */
#ifndef WEFT_USE_TEXTURE
#define WEFT_USE_TEXTURE 1
#endif

/* The pointer has no type, since half2 and half4 exist only on devices with cl_khr_fp16. */
#define WEFT_BINDING(type, name) read_only image1d_buffer_t name, global const void *name##_memory, int name##_offset
#define WEFT_BOUND(name) name, name##_memory, name##_offset
#define WEFT_FETCH(type, name, index) WEFT_JOIN_(weft_fetch_, type)(WEFT_BOUND(name), index, (WEFT_USE_TEXTURE) != 0)

#define WEFT_JOIN_(a, b) a##b

/* Below, `n` is the number of channels, and is empty for one. */
#define WEFT_VLOAD_(at, pointer) (pointer)[at]
#define WEFT_VLOAD_2 vload2
#define WEFT_VLOAD_4 vload4
#define WEFT_LOAD_(result, n, stored) convert_##result##n(WEFT_VLOAD_##n(at, (global const stored*)memory))

/* What read_imagef, read_imagei and read_imageui give, by plain loads. */
#define WEFT_DEFINE_LOADS_(n)                                                                         \
  static inline float##n weft_load_float##n(int format, global const void* memory, int at) {          \
    if (format == CLK_FLOAT) return WEFT_LOAD_(float, n, float);                                      \
    if (format == CLK_HALF_FLOAT) return vload_half##n(at, (global const half*)memory);               \
    if (format == CLK_UNORM_INT16) return WEFT_LOAD_(float, n, ushort) / 65535.0f;                    \
    if (format == CLK_SNORM_INT16) return fmax(WEFT_LOAD_(float, n, short) / 32767.0f, -1.0f);        \
    if (format == CLK_SNORM_INT8) return fmax(WEFT_LOAD_(float, n, char) / 127.0f, -1.0f);            \
    return WEFT_LOAD_(float, n, uchar) / 255.0f;                                                      \
  }                                                                                                   \
  static inline int##n weft_load_int##n(int format, global const void* memory, int at) {              \
    if (format == CLK_SIGNED_INT32 || format == CLK_UNSIGNED_INT32) return WEFT_LOAD_(int, n, int);   \
    if (format == CLK_SIGNED_INT16 || format == CLK_SNORM_INT16) return WEFT_LOAD_(int, n, short);    \
    if (format == CLK_UNSIGNED_INT16 || format == CLK_UNORM_INT16) return WEFT_LOAD_(int, n, ushort); \
    if (format == CLK_SIGNED_INT8 || format == CLK_SNORM_INT8) return WEFT_LOAD_(int, n, char);       \
    return WEFT_LOAD_(int, n, uchar);                                                                 \
  }

#define WEFT_DEFINE_FETCH_(type, result, read, part, load)                                     \
  static inline result weft_fetch_##type(WEFT_BINDING(type, x), int index, bool use_texture) { \
    if ((uint)index >= (uint)(get_image_width(x) - x_offset)) return (result)(0);              \
    if (use_texture) return convert_##result(read(x, x_offset + index).part);                  \
    return convert_##result(load(get_image_channel_data_type(x), x_memory, x_offset + index)); \
  }
#define WEFT_DEFINE_FETCHES_(type, result, read, load)       \
  WEFT_DEFINE_FETCH_(type, result, read, s0, load)           \
  WEFT_DEFINE_FETCH_(type##2, result##2, read, s01, load##2) \
  WEFT_DEFINE_FETCH_(type##4, result##4, read, s0123, load##4)

WEFT_DEFINE_LOADS_()
WEFT_DEFINE_LOADS_(2)
WEFT_DEFINE_LOADS_(4)
WEFT_DEFINE_FETCHES_(char, char, read_imagei, weft_load_int)
WEFT_DEFINE_FETCHES_(short, short, read_imagei, weft_load_int)
WEFT_DEFINE_FETCHES_(int, int, read_imagei, weft_load_int)
WEFT_DEFINE_FETCHES_(uchar, uchar, read_imageui, weft_load_int)
WEFT_DEFINE_FETCHES_(ushort, ushort, read_imageui, weft_load_int)
WEFT_DEFINE_FETCHES_(uint, uint, read_imageui, weft_load_int)
WEFT_DEFINE_FETCHES_(half, float, read_imagef, weft_load_float)
WEFT_DEFINE_FETCHES_(float, float, read_imagef, weft_load_float)

/*
 * texture_iterator<T>. `type` is one word, such as a typedef, with the layout of the host's T.
 * Write WEFT_DEFINE_ITERATOR(type) once, outside any function, before WEFT_AT is used with that type.
 */
#define WEFT_ITERATOR(name) read_only image1d_buffer_t name, int name##_offset
#define WEFT_POSITION(name) name, name##_offset
#define WEFT_AT(type, name, index) WEFT_JOIN_(weft_element_, type)(name, name##_offset, index)

#define WEFT_ASSEMBLE_IF_DIVIDES_(type, texel, part)                                                                  \
  if (sizeof(type) % sizeof(texel) == 0) {                                                                            \
    union {                                                                                                           \
      type whole;                                                                                                     \
      texel parts[(sizeof(type) + sizeof(texel) - 1) / sizeof(texel)];                                                \
    } element;                                                                                                        \
    const int count = sizeof(type) / sizeof(texel);                                                                   \
    const bool inside = index >= -(offset / count) && index < (get_image_width(image) - offset) / count;              \
    for (int i = 0; i < count; ++i)                                                                                   \
      element.parts[i] = inside ? convert_##texel(read_imageui(image, offset + index * count + i).part) : (texel)(0); \
    return element.whole;                                                                                             \
  }

#define WEFT_DEFINE_ITERATOR(type)                                                                              \
  static inline type WEFT_JOIN_(weft_element_, type)(read_only image1d_buffer_t image, int offset, int index) { \
    WEFT_ASSEMBLE_IF_DIVIDES_(type, uint4, s0123)                                                               \
    WEFT_ASSEMBLE_IF_DIVIDES_(type, uint2, s01)                                                                 \
    WEFT_ASSEMBLE_IF_DIVIDES_(type, uint, s0)                                                                   \
    WEFT_ASSEMBLE_IF_DIVIDES_(type, ushort, s0)                                                                 \
    WEFT_ASSEMBLE_IF_DIVIDES_(type, uchar, s0)                                                                  \
  }

#endif
