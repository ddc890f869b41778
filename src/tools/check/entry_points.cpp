#include "tools/check/entry_points.hpp"

#include "abi/check_svm.hpp"
#include "tools/check/watcher.hpp"

namespace weft::check {
namespace {

// Nothing can be thrown through a kernel's frames.
template <class Step>
auto guarded(Watcher& watcher, Step step) noexcept {
  try {
    return step();
  } catch (...) {
    watcher.log().deferFailure();
    return decltype(step())();
  }
}

void fault(uint32_t site, uint64_t item, Problem problem, uint32_t object, uint64_t first, uint64_t second) {
  Watcher& watcher = *Watcher::current;
  if (problem >= Problem::UnsetBranch && problem <= Problem::UnsetStore)
    guarded(watcher, [&] { watcher.unsetOrigins().report(problem, watcher.actor(site, item), object, {first}); });
  else
    watcher.log().add({problem, watcher.actor(site, item), object, first, second});
}

Watcher* currentWatcher() { return Watcher::current; }
std::byte* const* shadows() { return Watcher::current->shadows(); }
const uint8_t* watchedSites() { return Watcher::current->watchedSites(); }

uint64_t svmStart(uint64_t address) { return Watcher::current->svm().startOf(address); }
uint64_t svmBytes(uint64_t address) { return Watcher::current->svm().bytesOf(address); }

void gangAccess(uint32_t site, void* state, uint32_t lanes, const LaneValues* operands) {
  Watcher& watcher = *static_cast<Watcher*>(state);
  guarded(watcher, [&] { watcher.accessInGang(site, lanes, operands); });
}

std::byte* access(uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t bytes, Watcher& watcher) {
  return watcher.access(watcher.actor(site, item), object, offset, bytes);
}

std::byte* write(uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t bytes, const std::byte* data,
                 Watcher& watcher) {
  return watcher.access(watcher.actor(site, item), object, offset, bytes, data);
}

void blockStore(uint32_t site, uint64_t item, uint32_t object, std::byte* shadow, uint64_t bytes, uint64_t origin,
                Watcher& watcher) {
  guarded(watcher,
          [&] { watcher.unsetOrigins().judgeBlock(watcher.actor(site, item), object, {shadow, bytes}, {origin}); });
}

uint32_t unsetCopy(uint32_t site, uint64_t item, uint32_t object, uint64_t origin, Watcher& watcher) {
  return guarded(watcher,
                 [&] { return watcher.unsetOrigins().excusesStore(watcher.actor(site, item), object, {origin}); });
}

void keepUnset(uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t origin, Watcher& watcher) {
  guarded(watcher, [&] { watcher.unsetOrigins().keep(watcher.actor(site, item), object, offset, {origin}); });
}

void moveUnset(uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t bytes, uint64_t origin,
               Watcher& watcher) {
  guarded(watcher, [&] { watcher.unsetOrigins().move(watcher.actor(site, item), object, offset, bytes, {origin}); });
}

uint32_t makeNan(uint32_t site, uint64_t item, const NanOperands* operands, Watcher& watcher) {
  return guarded(watcher, [&] { return watcher.nanOrigins().make(watcher.actor(site, item), *operands); });
}

void storeNan(uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint32_t count, const uint32_t* tokens,
              Watcher& watcher) {
  guarded(watcher, [&] { watcher.nanOrigins().store(watcher.actor(site, item), object, offset, {tokens, count}); });
}

void loadNan(uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint32_t count, uint32_t* tokens,
             Watcher& watcher) {
  watcher.nanOrigins().load(watcher.actor(site, item), object, offset, {tokens, count});
}

void moveNans(uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t bytes, uint32_t source,
              uint64_t sourceOffset, Watcher& watcher) {
  guarded(watcher,
          [&] { watcher.nanOrigins().move(watcher.actor(site, item), object, offset, bytes, source, sourceOffset); });
}

uint32_t shareNan(uint32_t /*site*/, uint64_t /*item*/, uint32_t token, Watcher& watcher) {
  return watcher.nanOrigins().share(token);
}

uint32_t imageRead(uint32_t site, uint64_t item, uint32_t object, uint32_t sampler, const ImageOperands* operands,
                   Watcher& watcher) {
  return watcher.readImage(watcher.actor(site, item), object, sampler, *operands);
}

void imageWrite(uint32_t site, uint64_t item, uint32_t object, uint32_t level, const ImageOperands* operands,
                Watcher& watcher) {
  guarded(watcher, [&] { watcher.writeImage(watcher.actor(site, item), object, level, *operands); });
}

void imageFence(uint32_t site, uint64_t item, uint32_t fences, Watcher& watcher) {
  watcher.fenceImages(watcher.actor(site, item), fences);
}

void passBarrier(uint32_t site, uint64_t /*item*/, uint32_t fences, Watcher& watcher) {
  watcher.passBarrier(site, fences);
}

void arrive(uint32_t site, uint64_t item, uint32_t fences, uint64_t iteration, Watcher& watcher) {
  watcher.arrive(watcher.actor(site, item), fences, iteration);
}

void resume(uint32_t site, uint64_t item, Watcher& watcher) { watcher.resume(watcher.actor(site, item)); }

void arriveInSubGroup(uint32_t site, uint64_t item, Watcher& watcher) {
  watcher.arriveInSubGroup(watcher.actor(site, item));
}

void resumeInSubGroup(uint32_t site, uint64_t item, uint32_t subGroupSize, uint32_t fences, Watcher& watcher) {
  watcher.resumeInSubGroup(watcher.actor(site, item), subGroupSize, fences);
}

void fence(uint32_t site, uint64_t item, uint32_t fences, MemoryOrder order, MemoryScope scope, Watcher& watcher) {
  watcher.orderings().fence(watcher.actor(site, item).item, fences, order, scope);
}

void beginAtomic(uint32_t site, uint64_t item, uint64_t address, MemoryOrder order, MemoryScope scope, uint32_t writes,
                 Watcher& watcher) {
  watcher.orderings().beginAtomic(watcher.actor(site, item).item, address, order, scope, writes != 0);
}

void endAtomic(uint32_t site, uint64_t item, uint64_t address, MemoryOrder order, MemoryScope scope, Watcher& watcher) {
  watcher.orderings().endAtomic(watcher.actor(site, item).item, address, order, scope);
}

uint64_t asyncCopy(uint32_t site, uint64_t item, const AsyncCopyOperands* operands, Watcher& watcher) {
  return guarded(watcher, [&] { return watcher.copy(watcher.actor(site, item), *operands); });
}

void await(uint32_t site, uint64_t item, uint32_t count, const uint64_t* events, Watcher& watcher) {
  guarded(watcher, [&] { watcher.await(watcher.actor(site, item), {events, count}); });
}

template <class Function>
std::pair<std::string_view, const void*> symbol(std::string_view name, Function* function) {
  return {name, reinterpret_cast<const void*>(function)};
}

}  // namespace

const void* findCheckSymbol(std::string_view name) {
  for (const auto& [candidate, address] : {symbol(kCheckFault, fault),
                                           symbol(kCheckWatcher, currentWatcher),
                                           symbol(kCheckShadows, shadows),
                                           symbol(kCheckWatchedSites, watchedSites),
                                           symbol<GangFunction>(kCheckGangAccess, gangAccess),
                                           symbol(kCheckAccess, access),
                                           symbol(kCheckWrite, write),
                                           symbol(kCheckUnsetCopy, unsetCopy),
                                           symbol(kCheckKeepUnset, keepUnset),
                                           symbol(kCheckMoveUnset, moveUnset),
                                           symbol(kCheckMakeNan, makeNan),
                                           symbol(kCheckStoreNan, storeNan),
                                           symbol(kCheckLoadNan, loadNan),
                                           symbol(kCheckMoveNans, moveNans),
                                           symbol(kCheckShareNan, shareNan),
                                           symbol(kCheckBlockStore, blockStore),
                                           symbol(kCheckImageRead, imageRead),
                                           symbol(kCheckImageWrite, imageWrite),
                                           symbol(kCheckArrive, arrive),
                                           symbol(kCheckResume, resume),
                                           symbol(kCheckAsyncCopy, asyncCopy),
                                           symbol(kCheckAwait, await),
                                           symbol(kCheckPassBarrier, passBarrier),
                                           symbol(kCheckArriveInSubGroup, arriveInSubGroup),
                                           symbol(kCheckResumeInSubGroup, resumeInSubGroup),
                                           symbol(kCheckFence, fence),
                                           symbol(kCheckBeginAtomic, beginAtomic),
                                           symbol(kCheckEndAtomic, endAtomic),
                                           symbol(kCheckImageFence, imageFence),
                                           symbol(kCheckSvmStart, svmStart),
                                           symbol(kCheckSvmBytes, svmBytes)})
    if (candidate == name) return address;
  return nullptr;
}

}  // namespace weft::check
