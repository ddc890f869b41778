// Instructions that OpenCL C has no plain way to reach. The expected values are from the specification of SPIR-V.
#include <gmock/gmock.h>

#include "spirv/modules.hpp"
#include "support/session.hpp"

namespace weft::test {
namespace {

using testing::ElementsAre;

std::vector<int> resultsOf(const KernelText& kernel, size_t items = 6) {
  std::vector<int> results(items, -99);
  Session().run(assemble(kernel), {{items}, {items}}, results);
  return results;
}

TEST(SpirvInstructions, ModuloHasTheSignOfTheDivisor) {
  EXPECT_THAT(resultsOf({"%x = OpISub %uint %id %c4  %result = OpSMod %uint %x %c3"}), ElementsAre(2, 0, 1, 2, 0, 1));
  EXPECT_THAT(resultsOf({"%y = OpSNegate %uint %c3  %result = OpSMod %uint %id %y"}),
              ElementsAre(0, -2, -1, 0, -2, -1));
  EXPECT_THAT(resultsOf({.body = R"(%i = OpISub %uint %id %c4  %x = OpConvertSToF %float %i
                                    %m = OpFMod %float %x %three  %result = OpConvertFToS %uint %m)",
                         .declarations = "%three = OpConstant %float 3"}),
              ElementsAre(2, 0, 1, 2, 0, 1));
}

TEST(SpirvInstructions, GiveCarriesAndHighHalves) {
  const auto highHalf = [](const std::string& instruction) {
    return resultsOf({.body = "%x = OpISub %uint %id %c3  %both = " + instruction +
                              " %pair %x %c2  %result = OpCompositeExtract %uint %both 1",
                      .declarations = "%pair = OpTypeStruct %uint %uint"});
  };
  EXPECT_THAT(highHalf("OpIAddCarry"), ElementsAre(0, 1, 1, 0, 0, 0));
  EXPECT_THAT(highHalf("OpISubBorrow"), ElementsAre(0, 0, 0, 1, 1, 0));
  EXPECT_THAT(highHalf("OpUMulExtended"), ElementsAre(1, 1, 1, 0, 0, 0));
  EXPECT_THAT(highHalf("OpSMulExtended"), ElementsAre(-1, -1, -1, 0, 0, 0));
}

TEST(SpirvInstructions, MultiplyPackedBytesBySign) {
  const auto dot = [](const std::string& instruction) {
    return resultsOf(
        {.body = "%result = " + instruction + " PackedVectorFormat4x8Bit",
         .declarations =
             "%a = OpConstant %uint 0xff02  %b = OpConstant %uint 0xfe03  %top = OpConstant %uint 0x7ffffffe",
         .capabilities = R"(OpCapability DotProduct  OpCapability DotProductInput4x8BitPacked
                                         OpExtension "SPV_KHR_integer_dot_product")"},
        1)[0];
  };
  EXPECT_EQ(dot("OpSDot %uint %a %b"), 6 + 2);
  EXPECT_EQ(dot("OpUDot %uint %a %b"), 6 + 255 * 254);
  EXPECT_EQ(dot("OpSUDot %uint %a %b"), 6 - 254);
  EXPECT_EQ(dot("OpSDotAccSat %uint %a %b %top"), INT32_MAX);
}

TEST(SpirvInstructions, FoldInSpecializationConstants) {
  const auto folded = [](const std::string& operations) {
    return resultsOf(
        {.body = "%result = OpCopyObject %uint %folded",
         .declarations =
             "%x = OpConstant %float -7  %y = OpConstant %float 3  %huge = OpConstant %float 1e20 " + operations},
        1)[0];
  };
  EXPECT_EQ(folded("%m = OpSpecConstantOp %float FMod %x %y  %folded = OpSpecConstantOp %uint ConvertFToS %m"), 2);
  EXPECT_EQ(folded("%m = OpSpecConstantOp %float FRem %x %y  %folded = OpSpecConstantOp %uint ConvertFToS %m"), -1);
  EXPECT_EQ(folded("%folded = OpSpecConstantOp %uint ConvertFToS %huge"), INT32_MAX);
}

TEST(SpirvInstructions, ShuffleVectorsOfDifferentLengths) {
  EXPECT_THAT(
      resultsOf(
          {.body =
               "%mixed = OpVectorShuffle %four %short %long 5 1 2 0  %result = OpVectorExtractDynamic %uint %mixed %id",
           .declarations = R"(%two = OpTypeVector %uint 2  %four = OpTypeVector %uint 4
                                            %short = OpConstantComposite %two %c100 %c1
                                            %long = OpConstantComposite %four %c2 %c0 %c0 %c4)"},
          4),
      ElementsAre(4, 1, 2, 100));
}

TEST(SpirvInstructions, CombineAcrossAWorkGroup) {
  const auto combined = [](const std::string& instruction) {
    return resultsOf(
        {.body = R"(%x = OpIAdd %uint %id %c1  %byte = OpUConvert %uchar %x  %few = OpULessThan %bool %id %c2 )" +
                 instruction,
         .capabilities = R"(OpCapability Groups  OpCapability GroupUniformArithmeticKHR
                                         OpExtension "SPV_KHR_uniform_group_instructions")"});
  };
  EXPECT_THAT(combined("%result = OpGroupIMulKHR %uint %c2 ExclusiveScan %x"), ElementsAre(1, 1, 2, 6, 24, 120));
  EXPECT_THAT(combined("%result = OpGroupBitwiseXorKHR %uint %c2 InclusiveScan %x"), ElementsAre(1, 3, 0, 4, 1, 7));
  EXPECT_THAT(
      combined("%all = OpGroupLogicalAndKHR %bool %c2 ExclusiveScan %few  %result = OpSelect %uint %all %c1 %c0"),
      ElementsAre(1, 1, 1, 0, 0, 0));
  EXPECT_THAT(combined("%most = OpGroupSMax %uchar %c2 ExclusiveScan %byte  %result = OpSConvert %uint %most"),
              ElementsAre(-128, 1, 2, 3, 4, 5));
}

TEST(SpirvInstructions, TakeScopesThatAreKnownOnlyAtRunTime) {
  std::vector<int> counts(101);
  Session().run(
      assemble(KernelText{R"(%scope = OpBitwiseAnd %uint %id %c1  %last = OpInBoundsPtrAccessChain %global %out %c100
                                       %old = OpAtomicIAdd %uint %last %scope %c0 %c2  %result = OpCopyObject %uint %c0)"}),
      {{32}, {8}}, counts);
  EXPECT_EQ(counts[100], 64);
}

TEST(SpirvInstructions, ReachABuiltInVariableThroughPointers) {
  EXPECT_THAT(resultsOf({.body = R"(%cast = OpBitcast %component %gid  %axis = OpBitwiseAnd %uint %id %c1
                                    %at = OpInBoundsPtrAccessChain %component %cast %axis
                                    %wide = OpLoad %ulong %at  %result = OpUConvert %uint %wide)",
                         .declarations = "%component = OpTypePointer Input %ulong"}),
              ElementsAre(0, 0, 2, 0, 4, 0));
}

TEST(SpirvInstructions, GiveAPhiOneValueForSeveralCases) {
  EXPECT_THAT(resultsOf({R"(OpSwitch %id %other 1 %end 3 %end  %other = OpLabel  OpBranch %end
                            %end = OpLabel  %result = OpPhi %uint %c100 %entry %id %other)"}),
              ElementsAre(0, 100, 2, 100, 4, 5));
}

// The test is in the form that Clang's back end gives it. The first counter stops short of wrapping; the second wraps.
TEST(SpirvInstructions, LetALoopsCounterWrap) {
  const auto quotientsBy =
      [](const std::string& comparison) {
        return resultsOf({.body = R"(
      %start = OpIAdd %uint %id %high  OpBranch %top
      %top = OpLabel  %i = OpPhi %uint %start %entry %next %top  %result = OpSDiv %uint %i %step
      %next = OpIAdd %uint %i %step  %same = OpIAdd %uint %next %back
      %again = )" + comparison + R"( %bool %same %bound  OpBranchConditional %again %top %end
      %end = OpLabel)",
                          .declarations = R"(%high = OpConstant %uint 0x3fffffff  %bound = OpConstant %uint 0x40000000
                                         %step = OpConstant %uint 0x40000000  %back = OpConstant %uint 0xc0000000)"},
                         3);
      };
  EXPECT_THAT(quotientsBy("OpSLessThan"), ElementsAre(1, 1, 1));
  EXPECT_THAT(quotientsBy("OpSGreaterThanEqual"), ElementsAre(0, -2, -1));
}

// An optimiser leaves this of two jumps to one label. Work-items take the first a different number of times.
TEST(SpirvInstructions, MeetAtABarrierWhateverJumpsShareItsLoop) {
  EXPECT_THAT(resultsOf({.body = R"(
      %other = OpBitwiseXor %uint %id %c1  %own = OpInBoundsAccessChain %near %tile %id
      %theirs = OpInBoundsAccessChain %near %tile %other  OpBranch %top
      %top = OpLabel  %fuel = OpPhi %uint %id %entry %fuelLeft %back  %round = OpPhi %uint %c0 %entry %rounds %back
      %empty = OpIEqual %bool %fuel %c0  OpBranchConditional %empty %meet %burn
      %burn = OpLabel  %less = OpISub %uint %fuel %c1  OpBranch %back
      %meet = OpLabel  %offer = OpIAdd %uint %id %round  OpStore %own %offer  OpControlBarrier %c2 %c2 %fence
      %result = OpLoad %uint %theirs  OpControlBarrier %c2 %c2 %fence
      %next = OpIAdd %uint %round %c1  %again = OpULessThan %bool %round %c2  OpBranchConditional %again %back %end
      %back = OpLabel  %fuelLeft = OpPhi %uint %less %burn %c0 %meet  %rounds = OpPhi %uint %round %burn %next %meet
      OpBranch %top
      %end = OpLabel)",
                         .declarations = R"(%fence = OpConstant %uint 0x110  %row = OpTypeArray %uint %c100
                                            %near = OpTypePointer Workgroup %uint  %rows = OpTypePointer Workgroup %row
                                            %tile = OpVariable %rows Workgroup)"},
                        8),
              ElementsAre(3, 2, 5, 4, 7, 6, 9, 8));
}

TEST(SpirvInstructions, HoldALaunchToItsNumberOfSubGroups) {
  const std::string module =
      assemble({.body = "%result = OpCopyObject %uint %id",
                .annotations = "OpExecutionMode %k SubgroupSize 8  OpExecutionMode %k SubgroupsPerWorkgroup 2",
                .capabilities = "OpCapability SubgroupDispatch"});
  std::vector<int> results(32);
  Session().run(module, {{32}, {16}}, results);
  EXPECT_EQ(results[31], 31);
  EXPECT_THROW(Session().run(module, {{32}, {32}}, results), std::runtime_error);
}

}  // namespace
}  // namespace weft::test
