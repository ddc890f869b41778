// Makes the compiler's requests. This is where settings and tools have their say in what gets compiled.
#pragma once

#include "abi/requests.hpp"

namespace weft::cpu {

// The host's CPU, or the one that WEFT_CPU names if the host can run its code.
const CpuTarget& targetCpu();

ProgramRequest makeProgramRequest(cl_program_binary_type type, std::vector<ProgramContents> inputs);
VariantRequest makeVariantRequest(const ProgramContents& program, const KernelInfo& kernel, const VariantKey& key);

}  // namespace weft::cpu
