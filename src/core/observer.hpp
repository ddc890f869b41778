// How tools see, and take part in, what the runtime does. With no tool switched on there is no observer.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/kernel_code.hpp"
#include "support/sync.hpp"

namespace weft {

class Event;
class Queue;
struct CompiledVariant;
struct IcdHeader;
struct Object;
struct ProgramContents;
struct ProgramRequest;
struct Strided;
struct VariantKey;
struct VariantRequest;
struct VariantTraits;

// The program, the kernel and the traits live as long as the launch's command.
struct LaunchDetails {
  const ProgramContents& program;
  const KernelInfo& kernel;
  const VariantTraits& traits;
  const NDRange& range;  // as the application gave it
  Size3 localSize;       // as the device chose it
  const KernelArguments& arguments;
  const std::byte* variables;  // the program's
  const VariantKey& key;
  const std::byte* code;  // where the variant is mapped
};

struct LoadedVariant {
  Clock::time_point requested;
  const ProgramContents& program;
  const VariantRequest& request;
  const CompiledVariant& compiled;
  std::shared_ptr<const std::byte> image;  // where it is mapped, for as long as this is held
};

// Any thread may call any of these.
class Observer {
 public:
  // An observer may replace the command by one that wraps it.
  using CommandSlot = std::unique_ptr<Command>&;

  virtual ~Observer() = default;

  // `call` is an entry point, or the kind of command that failed.
  virtual void callFailed(const char* /*call*/, cl_int /*code*/, const char* /*reason*/) {}

  // The application gets its first reference to an object, and gives up its last.
  virtual void objectHandedOver(const IcdHeader&, const char* /*call*/) {}
  virtual void objectReleased(const Object&) {}
  virtual void memoryCreated(Memory&) {}
  virtual void queueCreated(Queue&) {}
  virtual void userEventCreated(Event&) {}
  virtual void commandQueued(Event&, std::span<const cl_event> /*waitList*/) {}
  // Before anything can see that it has ended. The command is null if it has none.
  virtual void eventEnding(const Event&, const Command*) noexcept {}
  // The application has learnt that the event has ended, or that all of the queue's have.
  virtual void eventSeen(const Event&) noexcept {}
  virtual void queueFinished(const Queue&) {}

  virtual void wrapCopy(CommandSlot, const Strided& /*to*/, const Strided& /*from*/, const Size3& /*extent*/) {}
  virtual void wrapFill(CommandSlot, const Strided& /*to*/, const Size3& /*extent*/) {}
  virtual void wrapMap(CommandSlot, const Strided& /*region*/, const Size3& /*extent*/, cl_map_flags) {}
  virtual void wrapUnmap(CommandSlot, const Memory&, const void* /*pointer*/) {}
  virtual void wrapNativeKernel(CommandSlot, std::span<Memory* const> /*buffers*/) {}
  // After those, for a command whose call returns without waiting for it.
  virtual void wrapUnawaited(CommandSlot, cl_command_type) {}

  virtual void adjustProgramRequest(ProgramRequest&) {}
  virtual void programBuilt(const ProgramContents&, Clock::time_point /*requested*/, bool /*wasCached*/) {}
  virtual void adjustVariantRequest(VariantRequest&, const ProgramContents&) {}
  virtual void variantLoaded(const LoadedVariant&) {}
  // The address of a function that the code which it asked for may call, or null.
  virtual const void* findSymbol(std::string_view /*name*/) const { return nullptr; }
  // How many times over that code may need the kernel's private memory.
  virtual unsigned privateMemoryFactor(const KernelInfo&) const { return 1; }

  // May append to the block of arguments.
  virtual void extendArguments(std::vector<ArgumentChunk>& /*block*/, const LaunchDetails&) {}
  // If the kernel shares within groups, each of the command's pieces is one group.
  virtual void wrapLaunch(CommandSlot, const LaunchDetails&) {}
};

// Filled while the platform is set up. A later one's wrappers go around an earlier one's.
inline constinit std::vector<std::unique_ptr<Observer>> observers;

template <class Hook, class... Arguments>
void notify(Hook hook, Arguments&&... arguments) {
  for (const std::unique_ptr<Observer>& observer : observers) (*observer.*hook)(arguments...);
}

}  // namespace weft
