// An option string, for a build and for a link. Options that pass Weft's parser go on to Clang's.
#include "fuzz/support.hpp"
#include "fuzz/target.hpp"

namespace weft::fuzz {
namespace {

using test::Owned;

Owned<cl_program> newProgram() {
  const char* source = "kernel void k() {}";
  return Owned<cl_program>(clCreateProgramWithSource(session().context(), 1, &source, nullptr, nullptr));
}

bool buildAccepts(const std::string& options) {
  const Owned<cl_program> program = newProgram();
  const cl_int status = clBuildProgram(program.get(), 0, nullptr, options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return true;
  require(status == CL_INVALID_BUILD_OPTIONS || status == CL_BUILD_PROGRAM_FAILURE, "a build has its own error codes");
  require(test::buildLog(program.get(), session().device()).find("error: ") != std::string::npos,
          "the log of a failed build says why");
  return false;
}

// The input is not compiled, so the call ends once it has read the options.
bool linkAccepts(const std::string& options) {
  const Owned<cl_program> program = newProgram();
  cl_program input = program.get();
  cl_int status = CL_SUCCESS;
  clLinkProgram(session().context(), 0, nullptr, options.c_str(), 1, &input, nullptr, nullptr, &status);
  require(status == CL_INVALID_LINKER_OPTIONS || status == CL_INVALID_OPERATION, "a link has its own error codes");
  return status == CL_INVALID_OPERATION;
}

}  // namespace

std::vector<Sample> samples() {
  session();
  return {{"macros", true, R"(-DA -D B=1 -U C -D 'D(x)=x + "y"' -DE=\"e\ f\" -I "a b" -I.)"},
          {"math", true, "-cl-mad-enable -cl-fast-relaxed-math\t-cl-denorms-are-zero\n-cl-single-precision-constant"},
          {"language", true, "-cl-std=CL1.1 -cl-opt-disable -cl-kernel-arg-info -g -O3"},
          {"warnings", true, "-w -Werror -Wall -Wno-error=unused \\\n -Wframe-larger-than=9"},
          {"library", true, "-create-library -enable-link-options"},
          {"later-standard", false, "-cl-std=CL4.0"},
          {"open-quote", false, "-D 'A=1"},
          {"no-value", false, "-w -I"},
          {"clang-option", false, "-Xclang -load"},
          {"bad-macro", false, "-D1=( -Dkernel=}"}};
}

bool accepts(std::string_view input) {
  const std::string options(input);
  const bool links = linkAccepts(options);
  return buildAccepts(options) || links;
}

}  // namespace weft::fuzz
