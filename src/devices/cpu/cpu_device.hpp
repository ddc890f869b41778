#pragma once

#include "core/device.hpp"

namespace weft::cpu {

// Cheap: it starts no thread and sets up no compiler.
Ref<Device> makeCpuDevice();

}  // namespace weft::cpu
