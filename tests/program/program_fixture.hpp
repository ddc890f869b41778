#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/session.hpp"

namespace weft::test {

using testing::HasSubstr;
using testing::Not;

// A kernel that stores the value of an expression.
inline std::string storing(const std::string& expression) {
  return "kernel void k(global int* out) { *out = " + expression + "; }";
}

inline std::string readFile(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

// Calls a clGet*Info function, with the arguments that come before the size.
template <class Value, class Function, class... Args>
Value info(Function function, Args... args) {
  size_t size = 0;
  check(function(args..., 0, nullptr, &size));
  if constexpr (std::is_same_v<Value, std::string>) {
    std::string text(size, '\0');
    check(function(args..., size, text.data(), nullptr));
    text.pop_back();
    return text;
  } else {
    Value value{};
    EXPECT_EQ(size, sizeof value);
    check(function(args..., sizeof value, &value, nullptr));
    return value;
  }
}

class ProgramFixture : public testing::Test, public Session {
 protected:
  using Program = Owned<cl_program>;

  ProgramFixture() {
    std::string name = testing::TempDir() + "weft test -w XXXXXX";
    folder = mkdtemp(name.data());
  }
  ~ProgramFixture() override {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  void writeFile(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name, std::ios::binary) << text;
  }

  std::string includeOption(const std::string& name = "") const { return " -I \"" + (folder / name).string() + "\""; }

  Program fromSource(const std::string& source) const {
    const char* text = source.c_str();
    const size_t length = source.size();
    return Program(clCreateProgramWithSource(context(), 1, &text, &length, nullptr));
  }

  static cl_int buildStatus(const Program& program, const char* options = "") {
    return clBuildProgram(program.get(), 0, nullptr, options, nullptr, nullptr);
  }

  std::string logOf(const Program& program) const { return buildLog(program.get(), device()); }

  // The log of a build that must fail.
  std::string refusal(const std::string& source, const char* options = "") const {
    const Program program = fromSource(source);
    EXPECT_EQ(buildStatus(program, options), CL_BUILD_PROGRAM_FAILURE) << source.substr(0, 200);
    return logOf(program);
  }

  cl_int resultOf(const Program& program, const std::string& name = "k") const {
    std::vector<cl_int> out(1);
    run(kernel(program, name), {{1}}, out);
    return out[0];
  }

  cl_int resultOf(const std::string& source, const std::string& options = "") const {
    return resultOf(build(source, options));
  }

  std::filesystem::path folder;
};

}  // namespace weft::test
