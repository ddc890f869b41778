#include "devices/cpu/cpu_device.hpp"

#include "core/observer.hpp"
#include "core/settings.hpp"
#include "devices/cpu/cpu_compiler.hpp"
#include "devices/cpu/cpu_traits.hpp"
#include "devices/cpu/exec/host_transfer.hpp"
#include "devices/cpu/exec/worker_pool.hpp"
#include "support/fork.hpp"

namespace weft::cpu {
namespace {

// A sub-device is the same CPU and the same workers, with a cap on how many of them one command may use.
class CpuDevice final : public Device {
 public:
  CpuDevice(unsigned computeUnits, Partition partition) : Device(computeUnits, std::move(partition)) {}

  const DeviceTraits& traits() const override {
    static const DeviceTraits traits = findCpuTraits();
    return traits;
  }

  Compiler& compiler() override {
    static const std::unique_ptr<Compiler> compiler = makeCpuCompiler();
    return *compiler;
  }

  Executor& executor() override {
    static PerProcess<WorkerPool> pool;
    WorkerPool* made = pool.find();
    return made ? *made : pool.get(settings().threads);
  }

  Ref<Device> makeSubDevice(unsigned computeUnits, std::vector<cl_device_partition_property> properties) override {
    return makeRef<CpuDevice>(computeUnits, Partition{this, std::move(properties)});
  }

  std::unique_ptr<Command> makeCopy(Strided to, Strided from, const Size3& extent) override {
    std::unique_ptr<Command> copy = makeHostCopy(to, from, extent);
    notify(&Observer::wrapCopy, copy, to, from, extent);
    return copy;
  }

  std::unique_ptr<Command> makeFill(Strided to, const Size3& extent, std::span<const std::byte> pattern) override {
    std::unique_ptr<Command> fill = makeHostFill(to, extent, pattern);
    notify(&Observer::wrapFill, fill, to, extent);
    return fill;
  }
};

}  // namespace

Ref<Device> makeCpuDevice() { return makeRef<CpuDevice>(settings().threads, Device::Partition{}); }

}  // namespace weft::cpu
