// What the checker knows about a memory object. Sub-buffers and images made from a buffer share that buffer's,
// and objects over an SVM allocation share the allocation's.
#pragma once

#include <CL/cl.h>

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "abi/memory_slack.hpp"
#include "core/byte_region.hpp"
#include "tools/check/byte_runs.hpp"
#include "tools/check/zeroed_memory.hpp"

namespace weft {
class HostCall;
class Image;
}  // namespace weft

namespace weft::check {

class Storage;

inline constexpr std::byte kAllSet{0xff};

struct Mapping {
  ByteRegion region;
  bool forWriting;
};

// Bytes that a command touched.
struct Use {
  Storage* storage;
  ByteRegion region;
  bool writes;
  std::shared_ptr<const ByteRuns> runs;  // the part of the region that it touched; null for all of it
};

struct Footprint {
  std::string kernel;  // if the command is a launch
  std::vector<Use> uses;
  std::optional<Use> shownToHost;
};

// A use by a command that has ended, with that command's place in the order.
struct PastUse {
  ByteRegion region;
  bool writes;
  uint32_t chain;
  uint64_t position;
  std::string command;
  std::string kernel;
  uint32_t queue;
  std::shared_ptr<const ByteRuns> runs;
  std::shared_ptr<const HostCall> caller;
};

// Whether the application has had a second queue, or used an out-of-order one. Only then can commands race, so only
// then do launches record the exact runs of bytes that they touch.
bool commandsMayRace();

// Regions count from the first byte of the whole object. Any thread may call these.
class Storage {
 public:
  Storage(std::byte* data, size_t bytes, cl_mem_object_type type, cl_mem_flags flags);
  // Stands for the application's own arrays, whose offsets are their addresses. It has no shadow.
  static Storage& ofHost();

  // "buffer 3": objects are numbered as the application makes them.
  const std::string& name() const { return name_; }
  size_t offsetOf(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(data_);
  }

  // Whether the host may use it with no mapping, and whether commands may use it at once and agree through atomics.
  bool isFineGrained() const { return flags_ & CL_MEM_SVM_FINE_GRAIN_BUFFER; }
  bool allowsConcurrentCommands() const { return flags_ & CL_MEM_SVM_ATOMICS; }

  // A bit for each bit of the object: 1 once something has set it. Null unless some of kShadowedKinds are checked.
  std::byte* shadow() const { return shadow_.data() ? shadow_.data() + kMemorySlack : nullptr; }
  void markSet(const ByteRegion& region);
  // Whether no texel of the image, which is this or a view of it, has an unset bit.
  bool coversTexels(const Image& image);
  // The region's first byte that nothing has written, and how many there are. Those that may be padding do not count.
  std::optional<std::pair<size_t, size_t>> findUnwritten(const ByteRegion& region) const;
  void copyShadow(const ByteRegion& to, const Storage& source, const ByteRegion& from);
  // A clause that says how the object came to hold unset bits.
  std::string whyUnset() const;

  void map(const Mapping& mapping);
  // Ends a mapping that starts at `offset`, and returns it.
  Mapping unmap(size_t offset);
  std::vector<Mapping> mappings() const;

  // Says which kernel wrote to it last, and on what range.
  void noteWriter(std::string writer);
  std::string lastWriter() const;

  // A kernel has written structs to it, so unset bytes may be padding.
  std::atomic<bool> holdsStructs = false;
  // The size of those structs, or of 3-vectors. A shorter run of unwritten bytes is taken for padding.
  std::atomic<uint64_t> recordBytes = 0;
  // Guarded by the lock of the command order.
  std::deque<PastUse> history;

 private:
  Storage() = default;

  // Whole words, by their index.
  struct WordRun {
    size_t begin;
    size_t end;
  };
  struct OpenMapping {
    Mapping mapping;
    std::vector<WordRun> baited;
  };

  std::vector<WordRun> baitUnsetWords(const ByteRegion& region) const;
  void unsetUntouchedWords(const WordRun& run);

  std::byte* data_ = nullptr;
  cl_mem_flags flags_ = 0;
  // Caches that every texel is set. A kernel cannot undo that, as it cannot store unset bits to an image.
  std::atomic<bool> isSetImage_ = false;
  std::string name_;
  ZeroedMemory shadow_;
  mutable std::mutex mutex_;
  std::string whyUnset_;
  std::string lastWriter_;
  std::multimap<size_t, OpenMapping> mappings_;  // by offset, and then oldest first
};

}  // namespace weft::check
