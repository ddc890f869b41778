#include "devices/cpu/cpu_program.hpp"

#include "abi/program_binary.hpp"
#include "devices/cpu/client/compiler_process.hpp"

namespace weft::cpu {

CpuProgram::CpuProgram(ProgramContents contents) : contents_(std::make_shared<ProgramContents>(std::move(contents))) {
  for (const KernelInfo& kernel : kernels()) kernels_.emplace_back(contents_, kernel);
}

const std::string& CpuProgram::binary() const {
  const std::lock_guard lock(binaryMutex_);
  if (binary_.empty()) binary_ = writeProgramBinary(*contents_, compilerId());
  return binary_;
}

}  // namespace weft::cpu
