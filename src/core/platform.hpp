#pragma once

#include "core/device.hpp"
#include "core/object.hpp"

namespace weft {

class Platform final : public _cl_platform_id {
 public:
  // Made on first use, and never destroyed.
  static Platform& instance();

  Device& device() const { return *device_; }

 private:
  explicit Platform(Ref<Device> device) : device_(std::move(device)) {}

  Ref<Device> device_;
};

}  // namespace weft
