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
 * texture_binding<T>. `type` is char, uchar, short, ushort, int, uint or float, alone or as a vector of 2 or 4.
 * WEFT_FETCH reads through the texture if WEFT_USE_TEXTURE is not 0 where it is used, and with a plain load if it is.
 */
#ifndef WEFT_USE_TEXTURE
#define WEFT_USE_TEXTURE 1
#endif

#define WEFT_BINDING(type, name) read_only image1d_buffer_t name, global const type *name##_memory, int name##_offset
#define WEFT_BOUND(name) name, name##_memory, name##_offset
#define WEFT_FETCH(type, name, index)                                              \
  (WEFT_USE_TEXTURE ? WEFT_JOIN_(weft_texel_, type)(name, name##_offset + (index)) \
                    : name##_memory[name##_offset + (index)])

#define WEFT_JOIN_(a, b) a##b
#define WEFT_DEFINE_TEXEL_(type, read, part)                                       \
  static inline type weft_texel_##type(read_only image1d_buffer_t image, int at) { \
    return convert_##type(read(image, at).part);                                   \
  }
#define WEFT_DEFINE_TEXELS_(type, read) \
  WEFT_DEFINE_TEXEL_(type, read, x) WEFT_DEFINE_TEXEL_(type##2, read, xy) WEFT_DEFINE_TEXEL_(type##4, read, xyzw)

WEFT_DEFINE_TEXELS_(char, read_imagei)
WEFT_DEFINE_TEXELS_(short, read_imagei)
WEFT_DEFINE_TEXELS_(int, read_imagei)
WEFT_DEFINE_TEXELS_(uchar, read_imageui)
WEFT_DEFINE_TEXELS_(ushort, read_imageui)
WEFT_DEFINE_TEXELS_(uint, read_imageui)
WEFT_DEFINE_TEXELS_(float, read_imagef)

/*
 * texture_iterator<T>. `type` is one word, such as a typedef, with the layout of the host's T.
 * Write WEFT_DEFINE_ITERATOR(type) once, outside any function, before WEFT_AT is used with that type.
 */
#define WEFT_ITERATOR(name) read_only image1d_buffer_t name, int name##_offset
#define WEFT_POSITION(name) name, name##_offset
#define WEFT_AT(type, name, index) WEFT_JOIN_(weft_element_, type)(name, name##_offset, index)

#define WEFT_ASSEMBLE_IF_DIVIDES_(type, texel)                                                                \
  if (sizeof(type) % sizeof(texel) == 0) {                                                                    \
    union {                                                                                                   \
      type whole;                                                                                             \
      texel parts[(sizeof(type) + sizeof(texel) - 1) / sizeof(texel)];                                        \
    } element;                                                                                                \
    const int count = sizeof(type) / sizeof(texel);                                                           \
    for (int i = 0; i < count; ++i) element.parts[i] = weft_texel_##texel(image, offset + index * count + i); \
    return element.whole;                                                                                     \
  }

#define WEFT_DEFINE_ITERATOR(type)                                                                              \
  static inline type WEFT_JOIN_(weft_element_, type)(read_only image1d_buffer_t image, int offset, int index) { \
    WEFT_ASSEMBLE_IF_DIVIDES_(type, uint4)                                                                      \
    WEFT_ASSEMBLE_IF_DIVIDES_(type, uint2)                                                                      \
    WEFT_ASSEMBLE_IF_DIVIDES_(type, uint)                                                                       \
    WEFT_ASSEMBLE_IF_DIVIDES_(type, ushort)                                                                     \
    WEFT_ASSEMBLE_IF_DIVIDES_(type, uchar)                                                                      \
  }

#endif
