#include "devices/cpu/client/compile.hpp"

#include <algorithm>

#include "abi/consistency.hpp"
#include "abi/program_limits.hpp"
#include "core/error.hpp"
#include "devices/cpu/client/compiler_pool.hpp"
#include "devices/cpu/client/disk_cache.hpp"

namespace weft::cpu {
namespace {

using Failure = CompilerFailure;

// Nothing if it succeeded.
template <class Result>
std::optional<Failure> ask(MessageKind kind, std::string_view request, uint32_t seconds, Result& result,
                           const ReadFile& readFile = {}) {
  Answer answer = askCompiler(kind, request, seconds, readFile);
  if (auto* failure = std::get_if<Failure>(&answer)) return std::move(*failure);
  if (unarchive(std::get<std::string>(answer), result)) return std::nullopt;
  result = {};
  return Failure{Failure::Crash, "the compiler's answer is damaged"};
}

uint32_t secondsFor(Preset preset) {
  const uint32_t allowed = settings().compileSeconds;
  if (preset == Preset::Plain || preset == Preset::Debuggable) return std::max(kPlainCodeSeconds, allowed);
  return preset == Preset::Scalar ? allowed / 2 : allowed;
}

std::optional<Failure> askForVariant(const VariantRequest& request, CompiledVariant& result) {
  const uint32_t seconds = secondsFor(request.preset);
  if (seconds == 0) return Failure{Failure::Time};
  return ask(MessageKind::Variant, archive(request), seconds, result);
}

std::optional<Preset> plainerThan(const VariantRequest& request) {
  if (request.preset == Preset::Plain || request.preset == Preset::Debuggable) return std::nullopt;
  return request.preset == Preset::Vectorized && request.key.width > 1 ? Preset::Scalar : Preset::Plain;
}

bool isMatterOfSize(const Failure& failure) {
  return failure.kind == Failure::Time || failure.kind == Failure::Memory || failure.kind == Failure::TooLarge;
}

std::string whyPlainer(const Failure& failure, Preset preset) {
  const char* aim = preset == Preset::Plain ? "optimise" : "vectorize";
  if (!isMatterOfSize(failure))
    return concat("the compiler failed to ", aim, " it: ", failure.reason.substr(0, failure.reason.find('\n')));
  return concat("it is too large to ", aim,
                failure.kind == Failure::Memory ? " within the compiler's memory" : " within WEFT_COMPILE_SECONDS");
}

std::optional<CompiledVariant> loadVariant(const CacheEntry& entry, const VariantKey& key) {
  std::optional<CompiledVariant> cached = entry.load<CompiledVariant>();
  return cached && isConsistent(*cached, key) ? std::move(cached) : std::nullopt;
}

}  // namespace

ProgramOutcome compileProgram(const ProgramRequest& request) {
  const std::string bytes = archive(request);
  const CacheEntry entry("program", bytes);
  if (std::optional<CachedProgram> cached = entry.load<CachedProgram>();
      cached && cached->result.contents.type == request.type && isConsistent(cached->result.contents) &&
      std::ranges::all_of(cached->lookups, &DiskLookup::stillHolds))
    return {std::move(cached->result), true};

  CachedProgram made;
  const auto readFile = [&](const std::string& path) {
    DiskFile file = readDiskFile(path);
    made.lookups.push_back(DiskLookup::of(path, file));
    return file;
  };
  const uint32_t seconds = std::max(kLeastBuildSeconds, 2 * std::min(settings().compileSeconds, UINT32_MAX / 2));
  if (const std::optional<Failure> failure = ask(MessageKind::Program, bytes, seconds, made.result, readFile))
    return {{.log = concat("error: ", failure->reason, '\n')}};
  if (made.result.succeeded() && !made.result.readsClock) entry.store(made);
  return {std::move(made.result)};
}

VariantOutcome compileVariant(const VariantRequest& request) {
  const bool isPlainOnPurpose = secondsFor(request.preset) == 0;
  const CacheEntry entry("variant", request);
  if (auto cached = isPlainOnPurpose ? std::nullopt : loadVariant(entry, request.key))
    return {std::move(*cached), true};
  const CacheEntry standIn("plainer variant", request, settings().compileSeconds);
  if (auto cached = loadVariant(standIn, request.key))
    return {std::move(*cached), true, std::chrono::seconds(settings().compileSeconds)};

  VariantOutcome outcome;
  const Clock::time_point start = Clock::now();
  std::string reason;
  // Plainer code is kept only if the next process would get no better. A lack of memory or a crash says nothing of
  // that, and nor does running out of time once.
  bool wouldRecur = true;
  const CacheEntry timedOut("time-out", request, settings().compileSeconds);
  const bool hasTimedOutBefore = !isPlainOnPurpose && timedOut.load<bool>().has_value();
  VariantRequest current = request;
  while (const std::optional<Failure> failure = askForVariant(current, outcome.compiled)) {
    const std::optional<Preset> plainer = plainerThan(current);
    // Whoever asks for the IR to be verified wants to hear of the compiler's faults.
    if (!plainer || failure->kind == Failure::Unavailable || (request.verifiesEachPass && !isMatterOfSize(*failure)))
      fail(CL_OUT_OF_RESOURCES, "kernel ", request.kernel.name, " could not be compiled: ", failure->reason);
    current.preset = *plainer;
    reason = whyPlainer(*failure, *plainer);
    wouldRecur &= failure->kind == Failure::TooLarge ||
                  (failure->kind == Failure::Time && (isPlainOnPurpose || hasTimedOutBefore));
    if (failure->kind == Failure::Time && !isPlainOnPurpose) timedOut.store(true);
    outcome.lostTime = Clock::now() - start;
  }
  if (outcome.lostTime) outcome.compiled.traits.narrowReason = reason;
  if (wouldRecur) (outcome.lostTime ? standIn : entry).store(outcome.compiled);
  return outcome;
}

std::optional<VariantOutcome> retryVariant(const VariantRequest& request) {
  VariantOutcome outcome;
  if (askForVariant(request, outcome.compiled)) return std::nullopt;
  CacheEntry("variant", request).store(outcome.compiled);
  return outcome;
}

}  // namespace weft::cpu
