#pragma once

#include "core/device.hpp"

namespace weft::cpu {

DeviceTraits findCpuTraits();

}  // namespace weft::cpu
