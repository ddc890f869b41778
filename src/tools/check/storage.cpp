#include "tools/check/storage.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "core/image.hpp"
#include "core/settings.hpp"
#include "support/text.hpp"

namespace weft::check {
namespace {

constexpr size_t kWordBytes = sizeof(uint32_t);

bool isAllSet(const std::byte* bits, size_t bytes) {
  return bytes == 0 || (bits[0] == kAllSet && std::memcmp(bits, bits + 1, bytes - 1) == 0);
}

uint32_t wordAt(const std::byte* bytes, size_t index) {
  uint32_t word = 0;
  std::memcpy(&word, bytes + index * kWordBytes, kWordBytes);
  return word;
}

// A pattern that a program is unlikely to write itself.
uint32_t baitFor(size_t index) { return ((index + 1) * 0x9e3779b97f4a7c15 >> 32) | 0x80808080; }

std::string nextName(cl_mem_object_type type, cl_mem_flags flags) {
  static std::atomic<uint64_t> count = 0;
  return concat(flags & kUnifiedAllocation     ? "USM allocation "
                : flags & kSvmAllocation       ? "SVM allocation "
                : type == CL_MEM_OBJECT_BUFFER ? "buffer "
                                               : "image ",
                ++count);
}

}  // namespace

Storage::Storage(std::byte* data, size_t bytes, cl_mem_object_type type, cl_mem_flags flags)
    : data_(data), flags_(flags), name_(nextName(type, flags)) {
  if (!settings().check.kinds.hasAny(kShadowedKinds)) return;
  shadow_ = ZeroedMemory(bytes + 2 * kMemorySlack);
  // The host's writes to fine-grained memory cannot be watched.
  if (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR | CL_MEM_SVM_FINE_GRAIN_BUFFER)) {
    markSet(ByteRegion::linear(0, bytes));
    whyUnset_ = "a kernel has copied unset bytes into it";
  } else if (flags & kUnifiedAllocation) {
    whyUnset_ = "it is device memory, which only kernels, copies and fills can set";
  } else if (flags & kSvmAllocation) {
    whyUnset_ = "it is coarse-grained, so the host's writes count only while it is mapped";
  } else {
    whyUnset_ = "it was created without data";
  }
}

Storage& Storage::ofHost() {
  static Storage host;
  return host;
}

bool Storage::coversTexels(const Image& image) {
  if (!shadow() || isSetImage_) return true;
  for (const ImageLevel& level : std::span(image.view().levels, image.view().levelCount)) {
    const ByteRegion texels{offsetOf(level.data),
                            level.rowPitch,
                            level.slicePitch,
                            {level.size[0] * image.format().texelBytes(), static_cast<size_t>(level.size[1]),
                             static_cast<size_t>(level.size[2])}};
    for (size_t row = 0; row < texels.rowCount(); ++row)
      if (!isAllSet(shadow() + texels.rowStart(row), texels.extent[0])) return false;
  }
  if (!image.parent() && !image.svm()) isSetImage_ = true;
  return true;
}

std::optional<std::pair<size_t, size_t>> Storage::findUnwritten(const ByteRegion& region) const {
  const auto leastRun = static_cast<ptrdiff_t>(std::min<uint64_t>(recordBytes, kMaxAlignment));
  std::optional<std::pair<size_t, size_t>> found;
  for (size_t row = 0; shadow() && row < region.rowCount(); ++row) {
    const std::byte* next = shadow() + region.rowStart(row);
    const std::byte* end = next + region.extent[0];
    if (isAllSet(next, region.extent[0])) continue;
    while ((next = std::find(next, end, std::byte{})) != end) {
      const std::byte* first =
          std::exchange(next, std::find_if(next, end, [](std::byte bits) { return bits != std::byte{}; }));
      if (next - first < leastRun) continue;
      if (!found) found.emplace(first - shadow(), 0);
      found->second += next - first;
    }
  }
  return found;
}

void Storage::noteWriter(std::string writer) {
  const std::lock_guard lock(mutex_);
  lastWriter_ = std::move(writer);
}

std::string Storage::lastWriter() const {
  const std::lock_guard lock(mutex_);
  return lastWriter_;
}

void Storage::markSet(const ByteRegion& region) {
  if (!shadow()) return;
  for (size_t row = 0; row < region.rowCount(); ++row)
    std::memset(shadow() + region.rowStart(row), 0xff, region.extent[0]);
}

void Storage::copyShadow(const ByteRegion& to, const Storage& source, const ByteRegion& from) {
  if (!shadow()) return;
  bool bringsUnset = false;
  for (size_t row = 0; row < to.rowCount(); ++row) {
    std::byte* bits = shadow() + to.rowStart(row);
    std::memmove(bits, source.shadow() + from.rowStart(row), to.extent[0]);
    bringsUnset = bringsUnset || !isAllSet(bits, to.extent[0]);
  }
  if (!bringsUnset || &source == this) return;
  isSetImage_ = false;
  if (source.holdsStructs) holdsStructs = true;
  if (source.recordBytes != 0) recordBytes = source.recordBytes.load();
  // Only the first and the last of a long chain of copies are kept.
  constexpr std::string_view kCopied = "a copy brought it unset bytes from ";
  const std::string earlier = source.whyUnset();
  const std::string beginning = earlier.starts_with(kCopied)
                                    ? earlier.substr(earlier.find(';'))
                                    : concat("; they began in ", source.name(), ", and ", earlier);
  const std::lock_guard lock(mutex_);
  whyUnset_ = concat(kCopied, source.name(), beginning);
}

std::string Storage::whyUnset() const {
  const std::lock_guard lock(mutex_);
  return whyUnset_;
}

// The host's writes cannot be watched. So unset words get a pattern while they are mapped, and those that still have it
// afterwards were not written.
std::vector<Storage::WordRun> Storage::baitUnsetWords(const ByteRegion& region) const {
  std::vector<WordRun> runs;
  for (size_t row = 0; row < region.rowCount(); ++row) {
    const size_t start = region.rowStart(row);
    for (size_t word = (start + kWordBytes - 1) / kWordBytes; word < (start + region.extent[0]) / kWordBytes; ++word) {
      if (wordAt(shadow(), word) != 0) continue;
      const uint32_t bait = baitFor(word);
      std::memcpy(data_ + word * kWordBytes, &bait, kWordBytes);
      if (runs.empty() || runs.back().end != word) runs.push_back({word, word});
      ++runs.back().end;
    }
  }
  return runs;
}

// The last byte that the host wrote may equal the pattern by chance, so the one after a written word counts as set.
void Storage::unsetUntouchedWords(const WordRun& run) {
  bool followsWrite = false;
  for (size_t word = run.begin; word < run.end; ++word) {
    const bool isWritten = wordAt(data_, word) != baitFor(word);
    if (!isWritten) {
      std::memset(shadow() + word * kWordBytes + followsWrite, 0, kWordBytes - followsWrite);
      isSetImage_.store(false, std::memory_order_relaxed);
    }
    followsWrite = isWritten;
  }
}

void Storage::map(const Mapping& mapping) {
  OpenMapping open{mapping};
  if (mapping.forWriting && shadow()) {
    open.baited = baitUnsetWords(mapping.region);
    markSet(mapping.region);
  }
  const std::lock_guard lock(mutex_);
  mappings_.emplace(mapping.region.offset, std::move(open));
}

Mapping Storage::unmap(size_t offset) {
  const std::lock_guard lock(mutex_);
  const auto open = mappings_.lower_bound(offset);
  // The mapping is missing only if the application let the unmap command run before the map command.
  if (open == mappings_.end() || open->first != offset) return {ByteRegion::linear(offset, 1), true};
  for (const WordRun& run : open->second.baited) unsetUntouchedWords(run);
  const Mapping mapping = open->second.mapping;
  mappings_.erase(open);
  return mapping;
}

std::vector<Mapping> Storage::mappings() const {
  const std::lock_guard lock(mutex_);
  std::vector<Mapping> result;
  result.reserve(mappings_.size());
  for (const auto& [offset, open] : mappings_) result.push_back(open.mapping);
  return result;
}

}  // namespace weft::check
