// Which OpenCL C a source is built as.
#include "program_fixture.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

class Dialect : public ProgramFixture {};

constexpr const char* kNeedsGenericPointers = R"(
    void set(int* to) { *to = __OPENCL_C_VERSION__; }
    kernel void k(global int* out) { set(out); })";

TEST_F(Dialect, IsWhatTheOptionNames) {
  EXPECT_EQ(resultOf(kNeedsGenericPointers, "-cl-std=CL2.0"), 200);
  EXPECT_EQ(resultOf(kNeedsGenericPointers, "-cl-std=CL3.0"), 300);
  EXPECT_THAT(refusal(kNeedsGenericPointers, "-cl-std=CL1.2"), HasSubstr("address space"));
}

TEST_F(Dialect, IsTheEarliestInWhichTheSourceBuilds) {
  EXPECT_EQ(resultOf(storing("__OPENCL_C_VERSION__")), 120);
  EXPECT_EQ(logOf(build(storing("1"))), "");
  EXPECT_EQ(resultOf(kNeedsGenericPointers, "-Werror"), 300);
  EXPECT_THAT(logOf(build(kNeedsGenericPointers)), HasSubstr("warning: the source is not OpenCL C 1.2"));
  EXPECT_THAT(logOf(build(kNeedsGenericPointers)), testing::Not(HasSubstr("error")));
  EXPECT_EQ(logOf(build(kNeedsGenericPointers, "-w")), "");
}

TEST_F(Dialect, LeavesLaterNamesToEarlierPrograms) {
  EXPECT_EQ(resultOf("typedef int atomic_int; constant atomic_int pipe = 3, generic_size = 4;" +
                     storing("pipe + generic_size")),
            7);
  EXPECT_EQ(
      resultOf("constant int HALF_MAX = 5; typedef struct { int x; } half4;" + storing("HALF_MAX + sizeof(half4)")), 9);
}

TEST_F(Dialect, LeavesTheNamesOfHalvesToLaterProgramsThatHaveTheirOwn) {
  const std::string source =
      "typedef struct { int x, y; } half2;" + storing("work_group_reduce_add((int)sizeof(half2))");
  for (const char* options : {"", "-cl-std=CL2.0", "-cl-std=CL3.0"}) EXPECT_EQ(resultOf(source, options), 8);
}

TEST_F(Dialect, DoesNotHideAnErrorByLeavingOutAnExtension) {
  for (const std::string test : {"#ifdef cl_khr_fp16", "#if defined(cl_khr_subgroups) || defined(cl_khr_fp16)"})
    for (const char* options : {"", "-cl-std=CL1.2", "-cl-std=CL3.0"}) {
      const std::string source = test + "\nhalf4 twice(half4 x) { return x * 2.0f; }\n#endif\n" + storing("1");
      EXPECT_THROW(Session().build(source, options), std::runtime_error) << test << ' ' << options;
    }
  EXPECT_THROW(Session().build("#ifdef cl_khr_subgroups\nconstant int x = nothing;\n#endif\n" + storing("1")),
               std::runtime_error);
}

TEST_F(Dialect, LetsAProgramsFunctionHideALaterBuiltIn) {
  EXPECT_EQ(resultOf("uint bit_reverse(uint x) { return x + 1; } float convert_half(float x) { return 10; }" +
                     storing("bit_reverse(get_global_id(0) + 2) + convert_half(1)")),
            13);
}

TEST_F(Dialect, ReportsOnlyTheErrorsThatRemainInALaterOne) {
  const std::string log = refusal(std::string(kNeedsGenericPointers) + "int f() { return nothing; }");
  EXPECT_THAT(log, HasSubstr("'nothing'"));
  EXPECT_THAT(log, testing::Not(HasSubstr("address space")));
}

TEST_F(Dialect, NamesWhatWeftLacks) {
  for (const char* options : {"", "-cl-std=CL2.0", "-cl-std=CL3.0"}) {
    EXPECT_THAT(refusal("kernel void k(read_only pipe int in, global int* out) { read_pipe(in, out); }", options),
                HasSubstr("Weft does not have pipes"));
    EXPECT_THAT(refusal("kernel void k() { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }", options),
                HasSubstr("Weft does not have device-side enqueue"));
  }
  EXPECT_EQ(
      resultOf("#if defined(__opencl_c_pipes) || defined(__opencl_c_device_enqueue)\n#error\n#endif\n" + storing("1"),
               "-cl-std=CL2.0"),
      1);
}

TEST_F(Dialect, RefusesASubGroupSizeThatTheDeviceLacks) {
  EXPECT_THAT(refusal("__attribute__((intel_reqd_sub_group_size(5))) kernel void k() {}"), HasSubstr("8, 16 and 32"));
}

}  // namespace
}  // namespace weft::test
