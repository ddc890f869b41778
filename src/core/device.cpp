#include "core/device.hpp"

#include "core/settings.hpp"

namespace weft {

bool Device::isWithin(const Device& other) const {
  for (const Device* device = this; device; device = device->partition_.parent.get())
    if (device == &other) return true;
  return false;
}

cl_device_type Device::type() { return answersAsGpu() ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU; }

}  // namespace weft
