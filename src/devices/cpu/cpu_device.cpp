#include "devices/cpu/cpu_device.hpp"

#include "core/check/watched_commands.hpp"
#include "core/settings.hpp"
#include "devices/cpu/common/compiler_thread.hpp"
#include "devices/cpu/cpu_compiler.hpp"
#include "devices/cpu/cpu_traits.hpp"
#include "devices/cpu/exec/host_transfer.hpp"
#include "devices/cpu/exec/worker_pool.hpp"

namespace weft::cpu {
namespace {

// A sub-device is the same CPU and the same workers, with a cap on how many of them one command may use.
class CpuDevice final : public Device {
 public:
  CpuDevice(unsigned computeUnits, Partition partition) : Device(computeUnits, std::move(partition)) {}

  const DeviceTraits& traits() const override {
    static const DeviceTraits& traits = *new DeviceTraits(findCpuTraits());
    return traits;
  }

  Compiler& compiler() override {
    static Compiler& compiler = *makeCpuCompiler().release();
    return compiler;
  }

  Executor& executor() override {
    static WorkerPool& pool = *new WorkerPool(settings().threads);
    return pool;
  }

  Ref<Device> makeSubDevice(unsigned computeUnits, std::vector<cl_device_partition_property> properties) override {
    return makeRef<CpuDevice>(computeUnits, Partition{this, std::move(properties)});
  }

  std::unique_ptr<Command> makeCopy(Strided to, Strided from, const Size3& extent) override {
    if (settings().check.kinds) return check::watchCopy(makeHostCopy(to, from, extent), to, from, extent);
    return makeHostCopy(std::move(to), std::move(from), extent);
  }

  std::unique_ptr<Command> makeFill(Strided to, const Size3& extent, std::span<const std::byte> pattern) override {
    if (settings().check.kinds) return check::watchFill(makeHostFill(to, extent, pattern), to, extent);
    return makeHostFill(std::move(to), extent, pattern);
  }
};

}  // namespace

Ref<Device> makeCpuDevice() {
  catchFailuresInLlvm();
  return makeRef<CpuDevice>(settings().threads, Device::Partition{});
}

}  // namespace weft::cpu
