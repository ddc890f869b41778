// The machine code of one kernel, once for each VariantKey that it is launched with.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "devices/cpu/common/variant_key.hpp"
#include "devices/cpu/exec/variant.hpp"
#include "devices/cpu/frontend/program_contents.hpp"
#include "devices/cpu/jit/effort.hpp"

namespace weft::cpu {

// Any thread may call these. Finding a variant that exists takes no lock, and compiling one holds up only the threads
// that need the same. A failure to compile throws, and is tried again the next time.
class Variants {
 public:
  static constexpr unsigned kMaxSpecialized = 32;

  // `digest` is that of the program's bitcode.
  Variants(const ProgramContents& program, const Digest& digest, const KernelInfo& kernel)
      : program_(program), digest_(digest), kernel_(kernel) {}
  ~Variants();

  // Null if the key is new and the kernel has kMaxSpecialized variants already.
  Variant* specialized(const VariantKey& key);
  // For the keys that bind next to nothing, of which there are few.
  Variant& generic(const VariantKey& key);

 private:
  struct Node;

  Node* find(const VariantKey& key) const;
  Node* findOrAdd(const VariantKey& key, unsigned limit);
  Variant& compiled(Node& node);
  void compile(Node& node);

  const ProgramContents& program_;
  Digest digest_;
  const KernelInfo& kernel_;
  std::atomic<Node*> newest_ = nullptr;
  std::atomic<Node*> lastUsed_ = nullptr;
  std::mutex growing_;
  unsigned count_ = 0;
  std::atomic<Effort> effort_ = Effort::Full;  // what was too costly for one variant is not tried for the next
};

}  // namespace weft::cpu
