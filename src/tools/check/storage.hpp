// What the checker knows about a memory object. Sub-buffers and images made from a buffer share that buffer's,
// and objects over an SVM allocation share the allocation's.
#pragma once

#include <CL/cl.h>

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/byte_region.hpp"
#include "tools/check/byte_runs.hpp"
#include "tools/check/zeroed_memory.hpp"

namespace weft::check {

class Storage;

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
};

// Whether the application has had a second queue, or used an out-of-order one. Only then can commands race, so only
// then do launches record the exact runs of bytes that they touch.
bool commandsMayRace();

// Regions count from the first byte of the whole object. Any thread may call these.
class Storage {
 public:
  Storage(std::byte* data, size_t bytes, cl_mem_object_type type, cl_mem_flags flags);

  // "buffer 3": objects are numbered as the application makes them.
  const std::string& name() const { return name_; }
  size_t offsetOf(const void* address) const { return static_cast<const std::byte*>(address) - data_; }

  // Whether the host may use it with no mapping, and whether commands may use it at once and agree through atomics.
  bool isFineGrained() const { return flags_ & CL_MEM_SVM_FINE_GRAIN_BUFFER; }
  bool allowsConcurrentCommands() const { return flags_ & CL_MEM_SVM_ATOMICS; }

  // A bit for each bit of the object: 1 once something has set it. Null unless `uninitialized` is checked.
  std::byte* shadow() const { return shadow_.data(); }
  void markSet(const ByteRegion& region);
  // Whether this is an image with no unset bit. It then stays so, as a kernel cannot store unset bits to an image.
  bool isSetImage() const { return isSetImage_; }
  void copyShadow(const ByteRegion& to, const Storage& source, const ByteRegion& from);
  // A clause that says how the object came to hold unset bits.
  std::string whyUnset() const;

  void map(const Mapping& mapping);
  // Ends a mapping that starts at `offset`, and returns it.
  Mapping unmap(size_t offset);
  std::vector<Mapping> mappings() const;

  // Guarded by the lock of the command order.
  std::deque<PastUse> history;

 private:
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

  std::byte* data_;
  cl_mem_flags flags_;
  size_t imageBytes_;  // 0 for a buffer
  std::atomic<bool> isSetImage_ = false;
  std::string name_;
  ZeroedMemory shadow_;
  mutable std::mutex mutex_;
  std::string whyUnset_;
  std::multimap<size_t, OpenMapping> mappings_;  // by offset, and then oldest first
};

}  // namespace weft::check
