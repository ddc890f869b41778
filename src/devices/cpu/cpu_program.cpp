#include "devices/cpu/cpu_program.hpp"

#include "devices/cpu/cpu_kernel.hpp"
#include "devices/cpu/frontend/program_binary.hpp"
#include "devices/cpu/tools/observed_kernel.hpp"

namespace weft::cpu {

CpuProgram::CpuProgram(ProgramContents contents) : contents_(std::move(contents)) {
  const Digest digest = digestOf(contents_.compiled.bitcode);
  for (const KernelInfo& kernel : contents_.compiled.kernels)
    kernels_.push_back(observeIfAsked(makeCpuKernel(*this, digest, kernel), contents_, digest, kernel));
}

CpuProgram::~CpuProgram() = default;

const std::string& CpuProgram::binary() const {
  const std::lock_guard lock(binaryMutex_);
  if (binary_.empty()) binary_ = writeProgramBinary(contents_);
  return binary_;
}

}  // namespace weft::cpu
