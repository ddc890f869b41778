#include "devices/cpu/cpu_program.hpp"

#include <boost/align/align_up.hpp>
#include <cstring>

#include "abi/program_binary.hpp"
#include "abi/program_limits.hpp"
#include "core/allocation.hpp"
#include "devices/cpu/client/compiler_process.hpp"

namespace weft::cpu {

namespace {

std::shared_ptr<std::byte> makeVariables(const ProgramVariables& variables) {
  if (variables.bytes == 0) return nullptr;
  const auto memory = std::make_shared<Allocation>(variables.bytes + kMaxConstantAlignment, /*zeroed=*/true);
  auto* start = static_cast<std::byte*>(boost::alignment::align_up(memory->data(), kMaxConstantAlignment));
  std::memcpy(start, variables.initial.data(), variables.initial.size());
  for (const auto [offset, target] : variables.pointers) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(start) + target;
    std::memcpy(start + offset, &address, sizeof address);
  }
  return {memory, start};
}

}  // namespace

CpuProgram::CpuProgram(ProgramContents contents)
    : contents_(std::make_shared<ProgramContents>(std::move(contents))),
      variables_(makeVariables(contents_->compiled.variables)) {
  for (const KernelInfo& kernel : kernels()) kernels_.emplace_back(contents_, kernel, variables_);
}

std::span<std::byte> CpuProgram::variable(std::string_view name) const {
  for (const ProgramVariables::Named& named : contents_->compiled.variables.named)
    if (named.name == name) return variables().subspan(named.offset, named.bytes);
  return {};
}

const std::string& CpuProgram::binary() const {
  const std::lock_guard lock(binaryMutex_);
  if (binary_.empty()) binary_ = writeProgramBinary(*contents_, compilerId());
  return binary_;
}

}  // namespace weft::cpu
