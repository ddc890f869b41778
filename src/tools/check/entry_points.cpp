#include "tools/check/entry_points.hpp"

#include "abi/check_svm.hpp"
#include "tools/check/watcher.hpp"

namespace weft::check {
namespace {

void fault(uint32_t site, uint64_t item, Problem problem, uint32_t object, uint64_t first, uint64_t second) {
  Watcher& watcher = *Watcher::current;
  watcher.log().add({problem, watcher.actor(site, item), object, first, second});
}

Watcher* currentWatcher() { return Watcher::current; }

uint64_t svmStart(uint64_t address) { return Watcher::current->svm().startOf(address); }
uint64_t svmBytes(uint64_t address) { return Watcher::current->svm().bytesOf(address); }

template <AccessKind Kind>
std::byte* access(uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t bytes, Watcher& watcher) {
  return watcher.access(watcher.actor(site, item), Kind, object, offset, bytes);
}

std::byte* write(uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t bytes, const std::byte* data,
                 Watcher& watcher) {
  return watcher.access(watcher.actor(site, item), AccessKind::Write, object, offset, bytes, data);
}

void blockStore(uint32_t site, uint64_t item, uint32_t object, std::byte* shadow, uint64_t bytes, uint64_t origin,
                Watcher& watcher) {
  watcher.requireAnySet(watcher.actor(site, item), object, {shadow, bytes}, {origin});
}

uint32_t imageRead(uint32_t site, uint64_t item, uint32_t object, uint32_t sampler, const ImageOperands* operands,
                   Watcher& watcher) {
  return watcher.readImage(watcher.actor(site, item), object, sampler, *operands);
}

void imageWrite(uint32_t site, uint64_t item, uint32_t object, uint32_t level, const ImageOperands* operands,
                Watcher& watcher) {
  try {
    watcher.writeImage(watcher.actor(site, item), object, level, *operands);
  } catch (...) {
    watcher.log().deferFailure();
  }
}

void imageFence(uint32_t site, uint64_t item, uint32_t fences, Watcher& watcher) {
  watcher.fenceImages(watcher.actor(site, item), fences);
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
  try {
    return watcher.copy(watcher.actor(site, item), *operands);
  } catch (...) {
    watcher.log().deferFailure();
    return 0;
  }
}

void await(uint32_t /*site*/, uint64_t /*item*/, uint32_t count, const uint64_t* events, Watcher& watcher) {
  watcher.await({events, count});
}

template <class Function>
std::pair<std::string_view, const void*> symbol(std::string_view name, Function* function) {
  return {name, reinterpret_cast<const void*>(function)};
}

}  // namespace

const void* findCheckSymbol(std::string_view name) {
  for (const auto& [candidate, address] : {symbol(kCheckFault, fault),
                                           symbol(kCheckWatcher, currentWatcher),
                                           symbol(kCheckRead, access<AccessKind::Read>),
                                           symbol(kCheckWrite, write),
                                           symbol(kCheckAtomic, access<AccessKind::Atomic>),
                                           symbol(kCheckBlockStore, blockStore),
                                           symbol(kCheckImageRead, imageRead),
                                           symbol(kCheckImageWrite, imageWrite),
                                           symbol(kCheckArrive, arrive),
                                           symbol(kCheckResume, resume),
                                           symbol(kCheckAsyncCopy, asyncCopy),
                                           symbol(kCheckAwait, await),
                                           symbol(kCheckAtomicRead, access<AccessKind::AtomicRead>),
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
