// The image forms of cl_intel_subgroups' block reads and writes. Each work-item moves one 32-bit word of each row,
// with no conversion, and x counts bytes. The checker knows the two functions that move one word.
#include "image_address.h"

enum { kWordBytes = 4 };

static inline int rowBytes(uint image, constant ImageLevel* level) { return level->size[0] * texelBytes(image); }

static inline bool holdsWord(uint image, constant ImageLevel* level, int x) {
  return (x >= 0) & (x <= rowBytes(image, level) - kWordBytes);
}

static inline global uchar* byteAddress(uint image, constant ImageLevel* level, int x, int y) {
  uint ofBytes = (image & kImageCompact) | 1 << kImageChannelsShift | 8 << kImageBitsShift;
  return texelAddress(ofBytes, 2, level, level->data, x, y, 0);
}

// What lies outside is the nearest texel, over and over.
SPECIALISED static uint readWord(uint image, constant ImageLevel* level, int2 at) {
  int y = clampIndex(at.y, level->size[1] - 1);
  if (__weft_all(holdsWord(image, level, at.x))) return *(global const LooseUint*)byteAddress(image, level, at.x, y);

  int withinTexel = texelBytes(image) - 1;
  uint word = 0;
#pragma nounroll
  for (uint byte = 0; byte < kWordBytes; ++byte) {
    int x = __weft_pin(at.x) + byte;
    int inside = (clampIndex(x, rowBytes(image, level) - 1) & ~withinTexel) | (x & withinTexel);
    word |= (uint)*byteAddress(image, level, inside, y) << 8 * byte;
  }
  return word;
}

// The bytes that fall outside are dropped.
SPECIALISED static void writeWord(uint image, constant ImageLevel* level, int2 at, uint word) {
  if (!isWithin(level, 1, at.y)) return;
  if (__weft_all(holdsWord(image, level, at.x))) {
    *(global LooseUint*)byteAddress(image, level, at.x, at.y) = word;
    return;
  }
#pragma nounroll
  for (uint byte = 0; byte < kWordBytes; ++byte) {
    uint x = __weft_pin(at.x) + byte;
    if (x < rowBytes(image, level)) *byteAddress(image, level, x, at.y) = word >> 8 * byte;
  }
}

// Unsigned, since the coordinates may be any numbers.
static inline int2 ownWord(int2 corner, uint row) {
  return as_int2(as_uint2(corner) + (uint2)(kWordBytes * get_sub_group_local_id(), row));
}

#define READ_ROW(row, unused) __weft_read_imagew(image, ownWord(corner, row))
#define WRITE_ROW(row, unused) __weft_write_imagew(image, ownWord(corner, row), words[row])

#define DEFINE_BLOCK_READ(N, access)                                                     \
  BUILTIN uint##N intel_sub_group_block_read##N(access image2d_t image, int2 corner) { \
    return (uint##N)(COMPONENTS_##N(READ_ROW, ));                                        \
  }

#define DEFINE_BLOCK_READS(access)                                                                       \
  BUILTIN uint __weft_read_imagew(access image2d_t image, int2 at) {                                     \
    return readWord(WORD(image), &VIEW(image)->base, at);                                                \
  }                                                                                                      \
  BUILTIN uint intel_sub_group_block_read(access image2d_t image, int2 corner) { return READ_ROW(0, ); } \
  DEFINE_BLOCK_READ(2, access) DEFINE_BLOCK_READ(4, access) DEFINE_BLOCK_READ(8, access)

#define DEFINE_BLOCK_WRITE(N, access)                                                               \
  BUILTIN void intel_sub_group_block_write##N(access image2d_t image, int2 corner, uint##N words) { \
    COMPONENTS_##N(WRITE_ROW, );                                                                    \
  }

#define DEFINE_BLOCK_WRITES(access)                                                          \
  BUILTIN void __weft_write_imagew(access image2d_t image, int2 at, uint word) {             \
    writeWord(WORD(image), &VIEW(image)->base, at, word);                                    \
  }                                                                                          \
  BUILTIN void intel_sub_group_block_write(access image2d_t image, int2 corner, uint word) { \
    __weft_write_imagew(image, ownWord(corner, 0), word);                                    \
  }                                                                                          \
  DEFINE_BLOCK_WRITE(2, access) DEFINE_BLOCK_WRITE(4, access) DEFINE_BLOCK_WRITE(8, access)

DEFINE_BLOCK_READS(read_only)
DEFINE_BLOCK_READS(read_write)
DEFINE_BLOCK_WRITES(write_only)
DEFINE_BLOCK_WRITES(read_write)
