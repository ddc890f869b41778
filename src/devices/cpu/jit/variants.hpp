#pragma once

#include <mutex>

#include "abi/variant_key.hpp"
#include "devices/cpu/exec/variant.hpp"
#include "support/sync.hpp"

namespace weft::cpu {

// The machine code of one kernel, for each of the keys that it was launched with most recently.
//
// Any thread may call these. Compiling a variant holds up only the threads that need the same one. A failure to compile
// throws, and is tried again the next time.
class Variants {
 public:
  static constexpr size_t kMaxKept = 256;
  // A kernel that has had this many keys may well have a new one at each launch.
  static constexpr size_t kMaxEagerKeys = 32;

  Variants(std::shared_ptr<const ProgramContents> program, const KernelInfo& kernel,
           std::shared_ptr<std::byte> variables)
      : program_(std::move(program)), kernel_(kernel), variables_(std::move(variables)) {}

  enum class IfNew : uint8_t {
    Compile,
    MayDefer,  // past kMaxEagerKeys, give null and compile only if the key comes again
  };
  std::shared_ptr<Variant> get(const VariantKey& key, uint64_t workItems, IfNew ifNew);

 private:
  struct Entry;

  std::shared_ptr<Variant> compile(Entry& entry);

  std::shared_ptr<const ProgramContents> program_;
  const KernelInfo& kernel_;
  std::shared_ptr<std::byte> variables_;
  SpinLock lock_;                                // for the list, and for each entry's fields
  std::vector<std::shared_ptr<Entry>> entries_;  // the one used last comes first
};

}  // namespace weft::cpu
