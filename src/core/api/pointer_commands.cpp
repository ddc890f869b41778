#include "core/api/pointer_commands.hpp"

#include "core/api/checks.hpp"
#include "core/svm.hpp"

namespace weft::api {

Strided checkedRegion(const void* pointer, size_t bytes, const char* name) {
  if (!pointer) fail(CL_INVALID_VALUE, name, " is NULL");
  Strided region = hostRegion(pointer, bytes, bytes);
  region.owner = checkedSvmRange(pointer, bytes, CL_INVALID_VALUE);
  return region;
}

std::unique_ptr<Command> makePointerCopy(const Enqueue& enqueue, void* target, const void* source, size_t size) {
  const Strided to = checkedRegion(target, size, "dst_ptr");
  const Strided from = checkedRegion(source, size, "src_ptr");
  const uintptr_t distance = reinterpret_cast<uintptr_t>(target) - reinterpret_cast<uintptr_t>(source);
  if (std::min(distance, -distance) < size)
    fail(CL_MEM_COPY_OVERLAP, "the ", size, " bytes at ", source, " overlap those at ", target,
         "; copy through other memory");
  if (size == 0) return nullptr;
  std::unique_ptr<Command> copy = enqueue.device().makeCopy(to, from, {size, 1, 1});
  noteUse(*copy, to.owner.get());
  noteUse(*copy, from.owner.get());
  return copy;
}

std::unique_ptr<Command> makePointerFill(const Enqueue& enqueue, void* target, const void* pattern, size_t patternSize,
                                         size_t size) {
  const Strided to = checkedRegion(target, size, "the pointer to fill");
  const auto bytes = checkedPattern(pattern, patternSize, reinterpret_cast<uintptr_t>(target), size);
  if (size == 0) return nullptr;
  std::unique_ptr<Command> fill = enqueue.device().makeFill(to, {size, 1, 1}, bytes);
  noteUse(*fill, to.owner.get());
  return fill;
}

}  // namespace weft::api
