#include "devices/cpu/jit/variants.hpp"

#include <climits>

#include <bit>
#include "core/check/coverage.hpp"
#include "core/error.hpp"
#include "core/fork.hpp"
#include "core/log.hpp"
#include "devices/cpu/common/host_target.hpp"
#include "devices/cpu/common/stopwatch.hpp"
#include "devices/cpu/jit/compile_variant.hpp"
#include "devices/cpu/jit/disk_cache.hpp"
#include "devices/cpu/jit/loaded_object.hpp"
#include "devices/cpu/tools/trace.hpp"

namespace weft::cpu {
namespace {

// Cached machine code is trusted, but a launch divides and allocates by the numbers beside it.
bool isConsistent(const CompiledVariant& code, const VariantKey& key) {
  constexpr uint64_t kMaxGangBytes = uint64_t{1} << 30;
  const LoweredKernel& lowered = code.lowered;
  return !code.object.empty() && lowered.width >= 1 && lowered.width <= key.width &&
         std::has_single_bit(lowered.localAlignment) && lowered.localAlignment <= kMaxGangBytes &&
         lowered.scratchBytesPerGang <= kMaxGangBytes && code.stackBytes <= kMaxGangBytes;
}

// Never a narrower key: even scalar code counts on boxes that start at a multiple of its key's width.
bool isSameButWider(VariantKey key, const VariantKey& other) {
  if (key.width < other.width) return false;
  key.width = other.width;
  key.paired = other.paired;
  key.fullVectors = other.fullVectors;
  return key == other;
}

}  // namespace

struct Variants::Node {
  const VariantKey key;
  const std::unique_ptr<Node> older;
  std::mutex compiling;
  std::atomic<bool> ready = false;
  std::unique_ptr<LoadedObject> object;
  Variant variant;
  bool staysScalar = false;  // so compiling it for a wider key would give the same code

  bool serves(const VariantKey& wanted) const {
    return key == wanted || (ready.load(std::memory_order_acquire) && staysScalar && isSameButWider(wanted, key));
  }
};

Variants::~Variants() { delete newest_.load(); }

Variant* Variants::specialized(const VariantKey& key) {
  Node* node = findOrAdd(key, kMaxSpecialized);
  return node ? &compiled(*node) : nullptr;
}

Variant& Variants::generic(const VariantKey& key) { return compiled(*findOrAdd(key, UINT_MAX)); }

Variants::Node* Variants::find(const VariantKey& key) const {
  Node* node = newest_.load(std::memory_order_acquire);
  while (node && !node->serves(key)) node = node->older.get();
  return node;
}

Variants::Node* Variants::findOrAdd(const VariantKey& key, unsigned limit) {
  if (Node* last = lastUsed_.load(std::memory_order_acquire); last && last->serves(key)) return last;
  Node* node = find(key);
  if (!node) {
    const std::lock_guard lock(growing_);
    node = find(key);
    if (!node) {
      if (count_ >= limit) return nullptr;
      node = new Node{key, std::unique_ptr<Node>(newest_.load(std::memory_order_relaxed))};
      newest_.store(node, std::memory_order_release);
      ++count_;
    }
  }
  lastUsed_.store(node, std::memory_order_release);
  return node;
}

Variant& Variants::compiled(Node& node) {
  if (!node.ready.load(std::memory_order_acquire)) {
    const ForkRefusal refusal;
    const std::lock_guard lock(node.compiling);
    if (!node.ready.load(std::memory_order_relaxed)) compile(node);
    node.ready.store(true, std::memory_order_release);
  }
  return node.variant;
}

void Variants::compile(Node& node) {
  const auto require = [&](llvm::Error error) {
    if (error)
      fail(CL_OUT_OF_RESOURCES, "kernel ", kernel_.name, " could not be compiled: ", llvm::toString(std::move(error)));
  };
  const TraceClock::time_point start = TraceClock::now();
  Stopwatch stopwatch;
  const CacheEntry entry("variant", digest_, program_.compiled.optimize, kernel_.name, node.key, hostTarget(),
                         isTracing(), settings().compileSeconds);
  std::optional<CompiledVariant> code;
  if (!settings().logIr && !settings().logAsm && !settings().debugging()) code = entry.load<CompiledVariant>();
  std::string timings = "cache " + stopwatch.lap();
  if (!code || !isConsistent(*code, node.key)) {
    Effort effort = effort_;
    require(compileVariant(program_, kernel_, node.key, effort, timings).moveInto(code));
    if (effort != Effort::Full) {
      effort_ = effort;
      if (settings().logErrors) logLine(concat("kernel ", kernel_.name, " will be slow: ", code->lowered.narrowReason));
    }
    if (!settings().debugging()) entry.store(*code);
    stopwatch.lap();
  }
  require(LoadedObject::load(code->object).moveInto(node.object));
  traceVariant(start, program_, digest_, kernel_, *code);

  const LoweredKernel& lowered = code->lowered;
  node.staysScalar = lowered.width == 1 && !lowered.narrowReason.empty();
  node.variant.flushesDenormals = program_.compiled.flushesDenormals;
  node.variant.entry = node.object->entry();
  node.variant.stackBytes = code->stackBytes;
  node.variant.width = lowered.width;
  node.variant.scratchBytesPerGang = lowered.scratchBytesPerGang;
  node.variant.hasBarriers = lowered.hasBarriers;
  node.variant.localAlignment = lowered.localAlignment;
  node.variant.waits = lowered.waits;
  node.variant.hasLoops = lowered.hasLoops;
  node.variant.checkTables = lowered.checkTables;
  if (node.key.checks) check::recordCheckedKernel(kernel_.name);
  logBuild("kernel ", kernel_.name, ": width ",
           lowered.paired ? concat(lowered.width / 2, ", two vectors at a time") : concat(lowered.width),
           lowered.serialLoops == 0 ? "" : concat(", loops that run lane by lane: ", lowered.serialLoops),
           lowered.narrowReason.empty() ? "" : " (" + lowered.narrowReason + ")", "; ", timings, ", link ",
           stopwatch.lap());
}

}  // namespace weft::cpu
