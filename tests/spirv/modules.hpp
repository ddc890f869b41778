// SPIR-V modules for tests, as bytes that Session::build takes.
#pragma once

#include <string>

namespace weft::test {

// From SPIRV-Tools' assembly language.
std::string assemble(const std::string& text);

// The parts of a module whose kernel `k` takes `%out`, a pointer to uints. The body has its global id in `%id`, and
// must leave a uint in `%result`, which goes to out[id]. The usual types, `%c0` to `%c4` and `%c100` are defined.
struct KernelText {
  std::string body;
  std::string declarations;
  std::string annotations;
  std::string capabilities;
  std::string functions;
};
std::string assemble(const KernelText& kernel);

// From OpenCL C, by Clang's back end.
std::string compileToSpirv(const std::string& source, const std::string& options);

}  // namespace weft::test
