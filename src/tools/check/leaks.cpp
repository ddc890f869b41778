#include "tools/check/leaks.hpp"

#include <CL/cl_ext.h>

#include <map>
#include <mutex>

#include "core/event.hpp"
#include "core/kernel.hpp"
#include "core/program.hpp"
#include "core/queue.hpp"
#include "core/sampler.hpp"
#include "core/svm.hpp"
#include "tools/check/findings.hpp"

namespace weft::check {
namespace {

struct Holding {
  uint64_t number;
  std::string what;
  const char* call;
  HostCall caller;
};

struct Holdings {
  std::mutex mutex;
  uint64_t count = 0;
  std::map<const Object*, Holding> byObject;
};

// A forked child answers only for what it makes itself.
PerProcess<Holdings> holdings;

template <class T>
const T& objectOf(const IcdHeader& handle) {
  return static_cast<const T&>(handle);
}

std::pair<const Object*, std::string> describe(const IcdHeader& handle) {
  switch (handle.kind) {
    case Kind::Context: return {&objectOf<Context>(handle), "a context"};
    case Kind::Queue: return {&objectOf<Queue>(handle), "a command queue"};
    case Kind::Sampler: return {&objectOf<Sampler>(handle), "a sampler"};
    case Kind::Program: return {&objectOf<Program>(handle), "a program"};
    case Kind::Kernel: return {&objectOf<Kernel>(handle), "a kernel"};
    case Kind::Event: return {&objectOf<Event>(handle), "an event"};
    case Kind::Memory: {
      const auto& memory = objectOf<Memory>(handle);
      return {&memory, concat(memory.isBuffer() ? "a buffer of " : "an image of ", memory.size(), " bytes")};
    }
    default: return {};
  }
}

void raiseLeak(const std::string& what, const char* call, const char* undoing, const HostCall& caller) {
  raiseOnHost({.kind = Fault::Leak,
               .message = concat(what, " that ", call, " made is never ", undoing),
               .site = call,
               .call = call},
              caller);
}

const char* allocatorOf(const Memory& allocation) {
  if (!allocation.unified()) return "clSVMAlloc";
  switch (allocation.unified()->type) {
    case CL_MEM_TYPE_HOST_INTEL: return "clHostMemAllocINTEL";
    case CL_MEM_TYPE_DEVICE_INTEL: return "clDeviceMemAllocINTEL";
    default: return "clSharedMemAllocINTEL";
  }
}

}  // namespace

void noteHeld(const IcdHeader& handle, const char* call) {
  auto [object, what] = describe(handle);
  if (!object) return;
  Holdings& all = holdings.get();
  const std::lock_guard lock(all.mutex);
  all.byObject.emplace(object, Holding{all.count++, std::move(what), call, HostCall::current()});
}

void noteReleased(const Object& object) {
  Holdings* all = holdings.find();
  if (!all) return;
  const std::lock_guard lock(all->mutex);
  all->byObject.erase(&object);
}

void raiseLeaks() {
  Holdings* all = holdings.find();
  if (!all) return;
  const std::lock_guard lock(all->mutex);
  std::map<uint64_t, const Holding*> inOrder;
  for (const auto& [object, holding] : all->byObject) inOrder.emplace(holding.number, &holding);
  for (const auto& [number, holding] : inOrder) raiseLeak(holding->what, holding->call, "released", holding->caller);
  for (const Ref<Memory>& allocation : allSvm())
    raiseLeak(concat("an allocation of ", allocation->size(), " bytes"), allocatorOf(*allocation), "freed",
              *allocation->attached<HostCall>());
}

}  // namespace weft::check
