// The compiler's processes. Each request has one to itself, and as many run at once as the machine's memory allows.
#pragma once

#include "devices/cpu/client/compiler_process.hpp"

namespace weft::cpu {

Answer askCompiler(MessageKind kind, std::string_view request, uint32_t cpuSeconds, const ReadFile& readFile = {});

}  // namespace weft::cpu
