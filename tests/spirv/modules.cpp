#include "spirv/modules.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <spirv-tools/libspirv.hpp>
#include <sstream>
#include <stdexcept>

namespace weft::test {

std::string assemble(const std::string& text) {
  std::string complaint;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_4);
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) { complaint = message; });
  std::vector<uint32_t> words;
  if (!tools.Assemble(text, &words)) throw std::runtime_error("the test's module does not assemble: " + complaint);
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

std::string assemble(const KernelText& kernel) {
  return assemble(R"(
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Linkage
    OpCapability Int8
    OpCapability Int64
    )" + kernel.capabilities +
                  R"(
    %std = OpExtInstImport "OpenCL.std"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k" %gid
    )" + kernel.annotations +
                  R"(
    OpDecorate %gid BuiltIn GlobalInvocationId
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uchar = OpTypeInt 8 0
    %uint = OpTypeInt 32 0
    %ulong = OpTypeInt 64 0
    %float = OpTypeFloat 32
    %ids = OpTypeVector %ulong 3
    %input = OpTypePointer Input %ids
    %global = OpTypePointer CrossWorkgroup %uint
    %signature = OpTypeFunction %void %global
    %gid = OpVariable %input Input
    %c0 = OpConstant %uint 0
    %c1 = OpConstant %uint 1
    %c2 = OpConstant %uint 2
    %c3 = OpConstant %uint 3
    %c4 = OpConstant %uint 4
    %c100 = OpConstant %uint 100
    )" + kernel.declarations +
                  '\n' + kernel.functions + R"(
    %k = OpFunction %void None %signature
    %out = OpFunctionParameter %global
    %entry = OpLabel
    %gids = OpLoad %ids %gid
    %index = OpCompositeExtract %ulong %gids 0
    %id = OpUConvert %uint %index
    )" + kernel.body +
                  R"(
    %slot = OpInBoundsPtrAccessChain %global %out %index
    OpStore %slot %result
    OpReturn
    OpFunctionEnd)");
}

std::string compileToSpirv(const std::string& source, const std::string& options) {
  const std::string path = std::filesystem::temp_directory_path() / ("weft-spirv-" + std::to_string(getpid()));
  std::ofstream(path) << source;
  const std::string command =
      "'" CLANG "' --target=spirv64 -w " + options + " -c -xcl '" + path + "' -o '" + path + ".spv'";
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor): no part comes from outside
  std::ostringstream module;
  module << std::ifstream(path + ".spv", std::ios::binary).rdbuf();
  for (const std::string& file : {path, path + ".spv"}) std::filesystem::remove(file);
  if (status != 0) throw std::runtime_error(command + " failed");
  return module.str();
}

}  // namespace weft::test
