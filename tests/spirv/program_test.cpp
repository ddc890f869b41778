// Programs made from modules: their queries, specialization, linking, binaries, and how bad ones are refused.
#include <gmock/gmock.h>

#include <algorithm>

#include "spirv/modules.hpp"
#include "support/session.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kDoubling = "%result = OpIAdd %uint %id %id";

class SpirvProgram : public testing::Test {
 protected:
  Owned<cl_program> create(const std::string& module) {
    return Owned<cl_program>(clCreateProgramWithIL(session.context(), module.data(), module.size(), &status));
  }

  std::vector<int> buildAndRun(const Owned<cl_program>& program) const {
    check(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr));
    return run(program);
  }

  std::vector<int> run(const Owned<cl_program>& program) const {
    std::vector<int> results(3);
    session.run(Session::kernel(program), {{results.size()}}, results);
    return results;
  }

  std::string refusalOf(const std::string& module) {
    const Owned<cl_program> program = create(module);
    EXPECT_EQ(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
    return buildLog(program.get(), session.device());
  }

  static std::string query(const Owned<cl_program>& program, cl_program_info parameter) {
    size_t size = 0;
    check(clGetProgramInfo(program.get(), parameter, 0, nullptr, &size));
    std::string bytes(size, '?');
    check(clGetProgramInfo(program.get(), parameter, size, bytes.data(), nullptr));
    return bytes;
  }

  Session session;
  cl_int status = CL_SUCCESS;
};

TEST_F(SpirvProgram, GivesBackItsModuleAndNoSource) {
  const std::string module = assemble(KernelText{kDoubling});
  const Owned<cl_program> program = create(module);
  EXPECT_EQ(query(program, CL_PROGRAM_IL), module);
  EXPECT_EQ(query(program, CL_PROGRAM_SOURCE), std::string(1, '\0'));
}

TEST_F(SpirvProgram, ReadsEitherByteOrder) {
  std::string module = assemble(KernelText{kDoubling});
  for (auto word = module.begin(); word != module.end(); word += 4) std::reverse(word, word + 4);
  EXPECT_THAT(buildAndRun(create(module)), ElementsAre(0, 2, 4));
}

TEST_F(SpirvProgram, IsNotMadeFromOtherBytes) {
  const std::string module = assemble(KernelText{kDoubling});
  for (const std::string& bytes :
       {std::string("kernel void k() {}"), module.substr(0, 20), module.substr(0, 26), module.substr(0, 24)}) {
    EXPECT_EQ(create(bytes), nullptr);
    EXPECT_EQ(status, CL_INVALID_VALUE);
  }
}

TEST_F(SpirvProgram, IsSpecializedForEachBuild) {
  const Owned<cl_program> program =
      create(assemble({.body = "%scaled = OpIMul %uint %id %twice  %result = OpSelect %uint %scales %scaled %c100",
                       .declarations = "%factor = OpSpecConstant %uint 2  %scales = OpSpecConstantTrue %bool  %twice = "
                                       "OpSpecConstantOp %uint IAdd %factor %factor",
                       .annotations = "OpDecorate %factor SpecId 7  OpDecorate %scales SpecId 8"}));
  EXPECT_THAT(buildAndRun(program), ElementsAre(0, 4, 8));
  const cl_uint factor = 5;
  const cl_uchar no = 0;
  check(clSetProgramSpecializationConstant(program.get(), 7, sizeof factor, &factor));
  EXPECT_THAT(buildAndRun(program), ElementsAre(0, 10, 20));
  check(clSetProgramSpecializationConstant(program.get(), 8, sizeof no, &no));
  EXPECT_THAT(buildAndRun(program), ElementsAre(100, 100, 100));
  EXPECT_EQ(clSetProgramSpecializationConstant(program.get(), 9, sizeof no, &no), CL_INVALID_SPEC_ID);
  EXPECT_EQ(clSetProgramSpecializationConstant(program.get(), 7, sizeof no, &no), CL_INVALID_VALUE);
  EXPECT_EQ(clSetProgramSpecializationConstant(session.build("").get(), 7, sizeof no, &no), CL_INVALID_PROGRAM);
}

TEST_F(SpirvProgram, LinksWithSourceAndSurvivesAsABinary) {
  const char* source = "uint helper(uint x) { return x + 40; }";
  const Owned<cl_program> callee(clCreateProgramWithSource(session.context(), 1, &source, nullptr, nullptr));
  const Owned<cl_program> caller = create(
      assemble({.body = "%result = OpFunctionCall %uint %helper %id",
                .declarations = "%unary = OpTypeFunction %uint %uint",
                .annotations = R"(OpDecorate %helper LinkageAttributes "helper" Import)",
                .functions = "%helper = OpFunction %uint None %unary  %x = OpFunctionParameter %uint  OpFunctionEnd"}));
  EXPECT_THAT(refusalOf(query(caller, CL_PROGRAM_IL)), HasSubstr("'helper' is called but never defined"));
  const cl_program objects[] = {caller.get(), callee.get()};
  for (const cl_program object : objects)
    check(clCompileProgram(object, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  const Owned<cl_program> linked(
      clLinkProgram(session.context(), 0, nullptr, "", 2, objects, nullptr, nullptr, &status));
  EXPECT_THAT(run(linked), ElementsAre(40, 41, 42));

  size_t size = 0;
  check(clGetProgramInfo(linked.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
  std::vector<unsigned char> binary(size);
  const unsigned char* bytes = binary.data();
  check(clGetProgramInfo(linked.get(), CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr));
  cl_device_id device = session.device();
  EXPECT_THAT(buildAndRun(Owned<cl_program>(
                  clCreateProgramWithBinary(session.context(), 1, &device, &size, &bytes, nullptr, nullptr))),
              ElementsAre(40, 41, 42));
}

TEST_F(SpirvProgram, NamesTheCapabilityThatTheDeviceLacks) {
  EXPECT_THAT(refusalOf(assemble({.body = kDoubling, .capabilities = "OpCapability Pipes"})),
              HasSubstr("lacks the capability Pipes"));
}

TEST_F(SpirvProgram, NamesTheInstructionAtFault) {
  const std::string mixed = "%result = OpIAdd %uint %id %index";
  EXPECT_THAT(refusalOf(assemble(KernelText{mixed})), AllOf(HasSubstr("invalid"), HasSubstr("OpIAdd")));
  // The validator is not asked about a module with one of Intel's own capabilities.
  EXPECT_THAT(refusalOf(assemble({.body = mixed, .capabilities = "OpCapability !6146"})),
              AllOf(HasSubstr("OpIAdd, instruction"), HasSubstr("is a i64")));
  EXPECT_THAT(refusalOf(assemble(KernelText{kDoubling}).substr(0, assemble(KernelText{kDoubling}).size() - 4)),
              HasSubstr("OpFunctionEnd"));
}

TEST_F(SpirvProgram, RefusesTypesThatNestWithoutBound) {
  std::string types = "%t0 = OpTypeStruct";
  for (int level = 1; level < 64; ++level) {
    const std::string inner = " %t" + std::to_string(level - 1);
    types.append(" %t").append(std::to_string(level)).append(" = OpTypeStruct").append(inner).append(inner);
  }
  EXPECT_THAT(refusalOf(assemble({.body = kDoubling, .declarations = types, .capabilities = "OpCapability !6146"})),
              HasSubstr("nests more than"));
}

}  // namespace
}  // namespace weft::test
