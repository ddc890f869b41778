// The compile half of the device interface.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "abi/build_step.hpp"
#include "abi/kernel_info.hpp"

namespace weft {

class KernelCode;

// A compiled object, a library or an executable. It never changes, so programs and threads may share it.
class ProgramCode {
 public:
  virtual ~ProgramCode() = default;

  virtual cl_program_binary_type type() const = 0;
  // What CL_PROGRAM_BINARIES gives.
  virtual const std::string& binary() const = 0;
  // Only an executable has kernels. `kernelCode` takes an index into `kernels`.
  virtual std::span<const KernelInfo> kernels() const = 0;
  virtual KernelCode& kernelCode(size_t index) const = 0;
  // The memory of its program-scope variables.
  virtual std::span<std::byte> variables() const = 0;
  // The part of it that one of them has. Empty if there is none of that name.
  virtual std::span<std::byte> variable(std::string_view name) const = 0;
  // Whether the application asked for -cl-kernel-arg-info. ArgInfo is complete either way.
  virtual bool offersArgInfo() const = 0;
};

struct BuildResult {
  std::shared_ptr<const ProgramCode> code;  // null if the build failed
  std::string log;
};

// A header that the application passes to clCompileProgram.
struct EmbeddedHeader {
  std::string_view name;
  std::string_view text;
};

// Any thread may call these at any time. A fault in a program is a result without code, not an exception.
class Compiler {
 public:
  virtual ~Compiler() = default;

  // What is wrong with the options for this step, or an empty string. The other calls take only checked options.
  virtual std::string checkOptions(BuildStep step, std::string_view options) const = 0;

  // A source may be a SPIR-V module.
  virtual BuildResult build(std::string_view source, std::string_view options) const = 0;
  virtual BuildResult compile(std::string_view source, std::span<const EmbeddedHeader> headers,
                              std::string_view options) const = 0;
  // Makes an executable, or a library under -create-library.
  virtual BuildResult link(std::span<const std::shared_ptr<const ProgramCode>> inputs,
                           std::string_view options) const = 0;
  // Opens what ProgramCode::binary gave, in this or an earlier release. If it cannot, the log says why.
  virtual BuildResult load(std::string_view binary) const = 0;
  // Makes an executable of what `load` gave.
  virtual BuildResult buildLoaded(const std::shared_ptr<const ProgramCode>& loaded, std::string_view options) const = 0;
};

}  // namespace weft
