// Device::makeCopy and Device::makeFill for memory that the host can address.
#pragma once

#include <memory>
#include <span>

#include "core/command.hpp"
#include "core/transfer.hpp"

namespace weft::cpu {

std::unique_ptr<Command> makeHostCopy(Strided to, Strided from, const Size3& extent);
std::unique_ptr<Command> makeHostFill(Strided to, const Size3& extent, std::span<const std::byte> pattern);

}  // namespace weft::cpu
