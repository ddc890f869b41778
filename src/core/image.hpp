#pragma once

#include <vector>

#include "abi/image_view.hpp"
#include "core/image_layout.hpp"
#include "core/memory.hpp"
#include "core/transfer.hpp"

namespace weft {

// A region of texels within one mip level.
struct ImageRegion {
  unsigned level;
  Size3 origin;
  Size3 size;

  bool overlaps(const ImageRegion& other) const;
};

// Texels lie row after row, so that mapping and CL_MEM_USE_HOST_PTR copy nothing. Mip levels follow one another.
class Image final : public Memory {
 public:
  static constexpr const char* kName = "image";
  static bool accepts(const Memory& memory) { return !memory.isBuffer(); }

  // A copy of host memory keeps that memory's pitches, which the queries must report.
  Image(Context& context, cl_mem_flags flags, const ImageLayout& layout, void* hostPointer);
  // A view of the storage of a buffer, or of another image.
  Image(Memory& parent, cl_mem_flags flags, const ImageLayout& layout);

  const ImageLayout& layout() const { return layout_; }
  const ImageFormat& format() const { return layout_.format; }
  // The buffer that it was made from, perhaps by way of other images, or null.
  Memory* buffer() const;
  // What a kernel's argument slot holds. It points into this image, which must outlive the launch.
  const ImageView& view() const { return view_; }

  // Reads the origin and region of an enqueue call, mip level included. Fails unless the region is within the image.
  ImageRegion checkedRegion(const size_t* origin, const size_t* region) const;
  Strided locate(const ImageRegion& region);
  // In bytes, rows and slices.
  Size3 extent(const ImageRegion& region) const;

 private:
  void describeLevels();
  void copyFrom(const std::byte* source);

  ImageLayout layout_;
  std::vector<ImageLevel> levels_;
  ImageView view_{};
};

}  // namespace weft
