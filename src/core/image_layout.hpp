// The six kinds of image, and where an image's texels lie.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <span>

#include "abi/kernel_info.hpp"
#include "core/image_format.hpp"

namespace weft {

struct ImageKind {
  cl_mem_object_type id;
  const char* name;
  unsigned dimensions;  // the axes that are filtered, and that shrink from one mip level to the next
  bool layered;         // one more axis follows them
  Size3 maxSize;

  constexpr unsigned axes() const { return dimensions + layered; }
  constexpr bool hasSlices() const { return layered || dimensions == 3; }
};

std::span<const ImageKind> imageKinds();
// Null if the type is not an image's.
const ImageKind* findImageKind(cl_mem_object_type type);

// As the API counts them: each layer of a 1D array is a slice of one row.
struct Pitches {
  size_t row = 0;
  size_t slice = 0;
};

struct ImageLayout {
  ImageKind kind;
  ImageFormat format;
  Size3 size;  // 1 along axes that the kind lacks
  Pitches pitches;
  unsigned levelCount = 1;

  // The pitches of a region of `regionSize` texels: those given, or the least where they are 0.
  // Fails with `error` if they are too small, or so large that the region would not fit the address space.
  Pitches checkedPitches(const Size3& regionSize, Pitches given, cl_int error) const;
  size_t reportedSlicePitch() const { return kind.hasSlices() ? pitches.slice : 0; }
  // The bytes from one texel to the next along the second axis.
  size_t rowStride(Pitches of) const { return kind.layered && kind.dimensions == 1 ? of.slice : of.row; }

  // One of its mip levels, as an image of its own.
  ImageLayout level(unsigned index) const;
  // Of all levels.
  size_t bytes() const;
};

// The calls that take a description differ in their codes for what can be wrong with it.
struct DescriptionErrors {
  cl_int other = CL_INVALID_IMAGE_DESCRIPTOR;
  cl_int tooLarge = CL_INVALID_IMAGE_SIZE;
  cl_int empty = other;
  cl_int splitTexel = other;  // a pitch is not a whole number of texels
};

// Fails with one of `errors`, or as parseImageFormat does.
ImageLayout parseImageLayout(const cl_image_format* format, const cl_image_desc& description, bool hasHostPointer,
                             DescriptionErrors errors = {});

}  // namespace weft
