// The device interface. A concrete device implements the pure virtual functions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "abi/kernel_info.hpp"
#include "core/command.hpp"
#include "core/object.hpp"

namespace weft {

class Compiler;
class Executor;
struct Strided;

// What differs from one machine to the next. The fixed limits are in abi/device_limits.hpp.
struct DeviceTraits {
  std::string name;
  cl_uint vendorId = 0;
  cl_uint clockMegahertz = 0;
  cl_uint vectorBytes = 0;
  bool hasFma = false;
  bool hasImages = false;
  cl_uint cacheLineBytes = 0;
  cl_ulong cacheBytes = 0;
  cl_ulong memoryBytes = 0;
  cl_ulong maxAllocationBytes = 0;
  std::array<cl_uchar, 16> uuid{};
};

class Device : public Object, public _cl_device_id {
 public:
  // How a sub-device came to be. The root device has no parent and no properties.
  struct Partition {
    Ref<Device> parent;
    std::vector<cl_device_partition_property> properties;
  };

  unsigned computeUnits() const { return computeUnits_; }
  const Partition& partition() const { return partition_; }
  bool isRoot() const { return !partition_.parent; }
  // Whether this is `other`, or was partitioned from it at any depth.
  bool isWithin(const Device& other) const;
  static cl_device_type type();
  cl_ulong maxAllocationBytes() const { return traits().maxAllocationBytes; }

  virtual const DeviceTraits& traits() const = 0;
  // Made on first use. A device and its sub-devices share one.
  virtual Compiler& compiler() = 0;
  virtual Executor& executor() = 0;
  virtual Ref<Device> makeSubDevice(unsigned computeUnits, std::vector<cl_device_partition_property> properties) = 0;

  // Extents count bytes, rows and slices. The regions are disjoint or the same.
  virtual std::unique_ptr<Command> makeCopy(Strided to, Strided from, const Size3& extent) = 0;
  // The pattern has 1 to kMaxPatternBytes bytes, divides a row, and is copied before this returns.
  virtual std::unique_ptr<Command> makeFill(Strided to, const Size3& extent, std::span<const std::byte> pattern) = 0;

 protected:
  Device(unsigned computeUnits, Partition partition) : computeUnits_(computeUnits), partition_(std::move(partition)) {}

 private:
  unsigned computeUnits_;
  Partition partition_;
};

}  // namespace weft
