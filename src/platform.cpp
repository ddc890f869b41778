// The one place that knows a concrete device.
#include "core/platform.hpp"

#include "devices/cpu/cpu_device.hpp"

namespace weft {

Platform& Platform::instance() {
  static Platform& platform = *new Platform(cpu::makeCpuDevice());
  return platform;
}

}  // namespace weft
