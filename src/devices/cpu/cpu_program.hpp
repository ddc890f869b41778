#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/compiler.hpp"
#include "devices/cpu/frontend/program_contents.hpp"

namespace weft::cpu {

// The result of a build, and all the machine code that launches make from it. Must be owned by a std::shared_ptr.
class CpuProgram final : public ProgramCode, public std::enable_shared_from_this<CpuProgram> {
 public:
  explicit CpuProgram(ProgramContents contents);
  ~CpuProgram() override;

  const ProgramContents& contents() const { return contents_; }

  cl_program_binary_type type() const override { return contents_.type; }
  const std::string& binary() const override;
  std::span<const KernelInfo> kernels() const override { return contents_.compiled.kernels; }
  KernelCode& kernelCode(size_t index) const override { return *kernels_[index]; }
  bool offersArgInfo() const override { return contents_.compiled.offersArgInfo; }

 private:
  ProgramContents contents_;
  std::vector<std::unique_ptr<KernelCode>> kernels_;
  mutable std::mutex binaryMutex_;
  mutable std::string binary_;
};

}  // namespace weft::cpu
