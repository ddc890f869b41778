// get_image_*.
#include "image_descriptors.h"

#define SIZE(image, axis) VIEW(image)->base.size[axis]

#define DEFINE_COMMON_QUERIES(Image, shape, N, G, access)                                       \
  BUILTIN int get_image_width(access Image image) { return SIZE(image, 0); }                    \
  BUILTIN int get_image_channel_order(access Image image) { return VIEW(image)->channelOrder; } \
  BUILTIN int get_image_channel_data_type(access Image image) { return VIEW(image)->channelType; }

#define DEFINE_LEVEL_COUNT(Image, shape, N, G, access) \
  BUILTIN int get_image_num_mip_levels(access Image image) { return VIEW(image)->levelCount; }

#define DEFINE_2D_QUERIES(Image)                                       \
  BUILTIN int get_image_height(Image image) { return SIZE(image, 1); } \
  BUILTIN int2 get_image_dim(Image image) { return (int2)(SIZE(image, 0), SIZE(image, 1)); }

#define DEFINE_3D_QUERIES(Image)                                       \
  BUILTIN int get_image_height(Image image) { return SIZE(image, 1); } \
  BUILTIN int get_image_depth(Image image) { return SIZE(image, 2); }  \
  BUILTIN int4 get_image_dim(Image image) { return (int4)(SIZE(image, 0), SIZE(image, 1), SIZE(image, 2), 0); }

#define DEFINE_ARRAY_SIZE(Image, axis) \
  BUILTIN size_t get_image_array_size(Image image) { return SIZE(image, axis); }

#define DEFINE_QUERIES(access)                    \
  EACH_IMAGE(DEFINE_COMMON_QUERIES, access)       \
  EACH_COLOR_IMAGE(DEFINE_LEVEL_COUNT, access)    \
  EACH_DEPTH_IMAGE(DEFINE_LEVEL_COUNT, access)    \
  DEFINE_2D_QUERIES(access image2d_t)             \
  DEFINE_2D_QUERIES(access image2d_array_t)       \
  DEFINE_2D_QUERIES(access image2d_depth_t)       \
  DEFINE_2D_QUERIES(access image2d_array_depth_t) \
  DEFINE_3D_QUERIES(access image3d_t)             \
  DEFINE_ARRAY_SIZE(access image1d_array_t, 1)    \
  DEFINE_ARRAY_SIZE(access image2d_array_t, 2)    \
  DEFINE_ARRAY_SIZE(access image2d_array_depth_t, 2)

DEFINE_QUERIES(read_only)
DEFINE_QUERIES(write_only)
DEFINE_QUERIES(read_write)
