#include "devices/cpu/jit/variants.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "core/observer.hpp"
#include "devices/cpu/client/compile.hpp"
#include "devices/cpu/client/requests.hpp"
#include "devices/cpu/jit/gdb_registration.hpp"
#include "devices/cpu/jit/loaded_code.hpp"
#include "support/fork.hpp"
#include "support/own_file.hpp"
#include "support/stopwatch.hpp"

namespace weft::cpu {
namespace {

constexpr Duration kLeastPatience = std::chrono::milliseconds(100);

// Never a narrower key: even scalar code counts on boxes that start at a multiple of its key's width.
bool isSameButWider(VariantKey key, const VariantKey& other) {
  if (key.width < other.width) return false;
  key.width = other.width;
  key.paired = other.paired;
  key.fullVectors = other.fullVectors;
  key.offeredWidths = other.offeredWidths;
  if (!key.lanes.acrossGroups) key.busyLanes = other.busyLanes;
  return key == other;
}

// `perf report` looks here for the names of code that no file has.
void addToPerfMap(const std::byte* code, uint64_t bytes, const std::string& kernel) {
  const OwnFile map(concat("/tmp/perf-", getpid(), ".map"), O_WRONLY | O_CREAT | O_APPEND);
  if (map) map.write(concat(Hex{reinterpret_cast<uintptr_t>(code)}, ' ', Hex{bytes}, ' ', kernel, '\n'));
}

void logVariant(const std::string& kernel, const VariantOutcome& outcome, const std::string& total) {
  const CompiledVariant& compiled = outcome.compiled;
  const VariantTraits& traits = compiled.traits;
  if (!compiled.ir.empty()) logLine(concat("IR of ", kernel, ":\n", compiled.ir));
  if (!compiled.assembly.empty()) logLine(concat("assembly of ", kernel, ":\n", compiled.assembly));
  if (outcome.lostTime && settings().logErrors)
    logLine(concat("kernel ", kernel, " will be slow: ", traits.narrowReason));
  logBuild("kernel ", kernel, ": width ",
           traits.paired ? concat(traits.width / 2, ", two vectors at a time") : concat(traits.width),
           traits.serialLoops == 0 ? "" : concat(", loops that run lane by lane: ", traits.serialLoops),
           traits.narrowReason.empty() ? "" : " (" + traits.narrowReason + ")", "; ",
           outcome.wasCached ? "cache " : compiled.timings + ", in all ", total);
}

}  // namespace

struct Variants::Entry {
  VariantKey key;
  PerProcess<std::mutex> compiling;
  std::shared_ptr<Variant> variant;
  // Code that is plainer than was asked for is compiled again once it has run for this long, which then doubles. So no
  // more time goes to tries that fail than to running.
  std::optional<Duration> patience;
  double nanosecondsRun = 0;

  bool serves(const VariantKey& wanted) const {
    // A variant that has a reason to be scalar would be the same for a wider key.
    return key == wanted ||
           (variant && !patience && !variant->traits.narrowReason.empty() && isSameButWider(wanted, key));
  }
  bool isDue() const { return !variant || (patience && nanosecondsRun >= static_cast<double>(patience->count())); }
};

std::shared_ptr<Variant> Variants::get(const VariantKey& key, uint64_t workItems, IfNew ifNew) {
  std::shared_ptr<Entry> evicted;  // unmapped once the lock is free
  std::unique_lock lock(lock_);
  auto found = std::ranges::find_if(entries_, [&](const auto& entry) { return entry->serves(key); });
  const bool isNew = found == entries_.end();
  if (isNew) {
    entries_.emplace_back(new Entry{key});
    found = entries_.end() - 1;
  }
  std::rotate(entries_.begin(), found, found + 1);
  if (entries_.size() > kMaxKept) {
    evicted = std::move(entries_.back());
    entries_.pop_back();
  }
  if (isNew && ifNew == IfNew::MayDefer && entries_.size() > kMaxEagerKeys) return nullptr;
  Entry& entry = *entries_.front();
  if (entry.patience)
    entry.nanosecondsRun +=
        std::max(entry.variant->pace.nanosecondsPerUnit.load(), 0.0F) * static_cast<double>(workItems);
  if (!entry.isDue()) return entry.variant;
  const std::shared_ptr<Entry> kept = entries_.front();
  lock.unlock();
  return compile(entry);
}

std::shared_ptr<Variant> Variants::compile(Entry& entry) {
  const std::lock_guard compiling(entry.compiling.get());
  std::unique_lock lock(lock_);
  if (!entry.isDue()) return entry.variant;
  std::shared_ptr<Variant> plainer = entry.variant;
  entry.nanosecondsRun = 0;
  if (entry.patience) *entry.patience *= 2;
  lock.unlock();

  const Clock::time_point start = Clock::now();
  Stopwatch stopwatch;
  const VariantRequest request = makeVariantRequest(*program_, kernel_, entry.key);
  const std::optional<VariantOutcome> outcome = plainer ? retryVariant(request) : compileVariant(request);
  if (!outcome) return plainer;
  const CompiledVariant& compiled = outcome->compiled;
  auto variant = std::make_shared<Variant>();
  variant->program = program_;
  variant->variables = variables_;
  variant->traits = compiled.traits;
  for (const std::string& choice : compiled.traits.choices) logBuild("kernel ", kernel_.name, ": ", choice);
  if (compiled.traits.lanes == entry.key.lanes) {
    variant->image = loadCode(compiled.image, variables_.get());
    variant->entry = reinterpret_cast<KernelEntry>(const_cast<std::byte*>(variant->image.get()) + compiled.image.entry);
    variant->registration = registerWithGdb(compiled.image, variant->image, kernel_.name);
    if (settings().writesPerfMap) addToPerfMap(variant->image.get(), compiled.image.executableBytes, kernel_.name);
    notify(&Observer::variantLoaded, LoadedVariant{start, *program_, request, compiled, variant->image});
    logVariant(kernel_.name, *outcome, stopwatch.lap());
  }

  lock.lock();
  entry.variant = variant;
  entry.patience.reset();
  if (outcome->lostTime) entry.patience = std::max(*outcome->lostTime, kLeastPatience);
  return variant;
}

}  // namespace weft::cpu
