#pragma once

#include <deque>
#include <mutex>

#include "core/compiler.hpp"
#include "devices/cpu/cpu_kernel.hpp"

namespace weft::cpu {

// The result of a build, and the machine code that launches make from it.
class CpuProgram final : public ProgramCode {
 public:
  explicit CpuProgram(ProgramContents contents);

  const ProgramContents& contents() const { return *contents_; }

  cl_program_binary_type type() const override { return contents_->type; }
  const std::string& binary() const override;
  std::span<const KernelInfo> kernels() const override { return contents_->compiled.kernels; }
  CpuKernel& kernelCode(size_t index) const override { return kernels_[index]; }
  std::span<std::byte> variables() const override { return {variables_.get(), contents_->compiled.variables.bytes}; }
  std::span<std::byte> variable(std::string_view name) const override;
  bool offersArgInfo() const override { return contents_->compiled.offersArgInfo; }

 private:
  std::shared_ptr<const ProgramContents> contents_;
  std::shared_ptr<std::byte> variables_;
  mutable std::deque<CpuKernel> kernels_;
  mutable std::mutex binaryMutex_;
  mutable std::string binary_;
};

}  // namespace weft::cpu
