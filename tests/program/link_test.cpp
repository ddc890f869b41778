#include <random>

#include "program/program_fixture.hpp"

namespace weft::test {
namespace {

class Link : public ProgramFixture {
 protected:
  Program compile(const std::string& source, const std::string& options = "") const {
    Program program = fromSource(source);
    check(clCompileProgram(program.get(), 0, nullptr, options.c_str(), 0, nullptr, nullptr, nullptr, nullptr));
    return program;
  }

  Program link(const std::vector<cl_program>& inputs, const char* options = "", cl_int expected = CL_SUCCESS) const {
    cl_int status = CL_SUCCESS;
    Program program(
        clLinkProgram(context(), 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr, &status));
    EXPECT_EQ(status, expected);
    return program;
  }

  cl_program_binary_type typeOf(const Program& program) const {
    return info<cl_program_binary_type>(clGetProgramBuildInfo, program.get(), device(), CL_PROGRAM_BINARY_TYPE);
  }

  static std::string binaryOf(const Program& program) {
    std::string binary(info<size_t>(clGetProgramInfo, program.get(), CL_PROGRAM_BINARY_SIZES), '\0');
    char* target = binary.data();
    check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof target, &target, nullptr));
    return binary;
  }

  Program fromBinary(const std::string& binary, cl_int expected = CL_SUCCESS) const {
    cl_device_id target = device();
    const size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    cl_int binaryStatus = 1;
    cl_int status = 1;
    Program program(clCreateProgramWithBinary(context(), 1, &target, &size, &bytes, &binaryStatus, &status));
    EXPECT_EQ(status, expected);
    EXPECT_EQ(binaryStatus, expected);
    return program;
  }
};

using Binary = Link;

TEST_F(Link, RefusesProgramsOfAnotherContext) {
  const Program foreign = Session().build("");
  cl_program header = foreign.get();
  const char* name = "h.h";
  EXPECT_EQ(clCompileProgram(fromSource("").get(), 0, nullptr, "", 1, &header, &name, nullptr, nullptr),
            CL_INVALID_CONTEXT);
  EXPECT_EQ(link({foreign.get()}, "", CL_INVALID_CONTEXT), nullptr);
}

TEST_F(Link, JoinsObjectsAndLibraries) {
  const std::string shared = "inline int twice(int x) { return 2 * x; } static int own() { return OWN; }";
  const Program helper = compile(shared + "constant int base = 100; int helper() { return twice(own()); }", "-DOWN=1");
  const Program callee = compile("kernel void add(global int* out) { *out += 1000; }");
  const Program library = link({helper.get(), callee.get()}, "-create-library -enable-link-options");
  const Program caller = compile(shared + R"(
      extern constant int base;
      int helper();
      kernel void add(global int* out);
      kernel void k(global int* out) { *out = base + helper() + twice(own()); add(out); })",
                                 "-DOWN=10");
  const Program executable = link({caller.get(), library.get()}, "-cl-fast-relaxed-math");

  EXPECT_EQ(typeOf(helper), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  EXPECT_EQ(typeOf(library), CL_PROGRAM_BINARY_TYPE_LIBRARY);
  EXPECT_EQ(typeOf(executable), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  EXPECT_EQ(resultOf(executable), 1122);
  EXPECT_EQ(resultOf(executable, "add"), 1000);
}

TEST_F(Link, KeepsFunctionsThatOnlyOtherUnitsCall) {
  const Program first = compile("int nowhere(); int spare() { return nowhere(); }" + storing("1"));
  const Program second =
      compile("int spare(); int nowhere() { return 2; } kernel void b(global int* p) { *p = spare(); }");
  EXPECT_EQ(resultOf(link({first.get()})), 1);
  EXPECT_EQ(resultOf(link({first.get(), second.get()}), "b"), 2);
  EXPECT_EQ(resultOf(link({link({fromBinary(binaryOf(first)).get()}, "-create-library").get(), second.get()}), "b"), 2);
}

TEST_F(Link, FindsEmbeddedHeadersFirst) {
  writeFile("dir/outer.h", "#error the disk's header");
  const Program outer = fromSource("#include \"inner.h\"\n#define OUTER (INNER + 1)");
  const Program inner = fromSource("#define INNER 10");
  const Program shadowed = fromSource("#error the second of a name");
  const cl_program headers[] = {outer.get(), inner.get(), shadowed.get()};
  const char* names[] = {"dir/outer.h", "dir/inner.h", "dir/inner.h"};
  const Program program = fromSource("#include <dir/outer.h>\n" + storing("OUTER"));
  ASSERT_EQ(clCompileProgram(program.get(), 0, nullptr, includeOption().c_str(), 3, headers, names, nullptr, nullptr),
            CL_SUCCESS)
      << logOf(program);
  EXPECT_EQ(resultOf(link({program.get()})), 11);
}

TEST_F(Link, FindsEmbeddedHeadersThroughDots) {
  const Program outer = fromSource("#include \"../base/inner.h\"");
  const Program inner = fromSource("#define INNER 10");
  const cl_program headers[] = {outer.get(), inner.get()};
  const char* names[] = {"dir/outer.h", "base/inner.h"};
  const Program program = fromSource("#include <dir/outer.h>\nint spare() { return 0; }" + storing("INNER"));
  ASSERT_EQ(clCompileProgram(program.get(), 0, nullptr, "", 2, headers, names, nullptr, nullptr), CL_SUCCESS)
      << logOf(program);
  EXPECT_EQ(resultOf(link({program.get(), compile("").get()})), 10);
}

// The unit has a function that its kernel does not call, so linking it with another compiles it again from what it
// stores.
TEST_F(Link, RepeatsABuildWithoutItsFiles) {
  writeFile("config.h", "#define APP 1");
  writeFile("extra.h", "#define APP_EXTRA 10");
  writeFile("library/config.h", "#define LIBRARY 100");
  writeFile("library/cl/api.h", "#include \"../config.h\"\n#if __has_include(\"../extra.h\")\n#error\n#endif");
  std::filesystem::create_directory_symlink("library/cl", folder / "link");
  const Program object = compile(R"(
      #include "config.h"
      #include "extra.h"
      #include "link/api.h"
      #include "library/../config.h"
      int spare() { return 0; })" + storing("APP + APP_EXTRA + LIBRARY + 1000 * C"),
                                 includeOption() + " -DC='7'");
  std::filesystem::remove_all(folder);
  EXPECT_EQ(resultOf(link({object.get()})), 55111);
  EXPECT_EQ(resultOf(link({fromBinary(binaryOf(object)).get(), compile("").get()})), 55111);
}

TEST_F(Link, ChoosesBetweenAnotherUnitsFunctionAndABuiltinByType) {
  const Program helpers = compile("float abs(float x) { return 100; } int min(int a, int b) { return 20; }");
  const Program caller = compile("float abs(float);" + storing("(int)abs(1.0f) + abs(-3) + min(4000, 5000)"));
  EXPECT_EQ(resultOf(link({caller.get(), helpers.get()})), 4103);
}

TEST_F(Link, FollowsConstantsAcrossUnits) {
  const Program caller = compile("int absent(); extern constant int have;" + storing("have ? absent() : 3"));
  EXPECT_EQ(resultOf(link({caller.get(), compile("constant int have = 0;").get()})), 3);
  EXPECT_THAT(logOf(link({caller.get(), compile("constant int have = 1;").get()}, "", CL_LINK_PROGRAM_FAILURE)),
              HasSubstr("'absent' is called but never defined"));
}

TEST_F(Link, FailsWithALog) {
  const Program caller = compile("int f(int);" + storing("f(1)"));
  const Program right = compile("int f(int x) { return x; }");
  const Program wrong = compile("float f(float x) { return x; }");
  EXPECT_THAT(logOf(link({caller.get()}, "", CL_LINK_PROGRAM_FAILURE)), HasSubstr("'f' is called but never defined"));
  EXPECT_THAT(logOf(link({caller.get(), wrong.get()}, "", CL_LINK_PROGRAM_FAILURE)), HasSubstr("does not match"));
  EXPECT_THAT(logOf(link({right.get(), wrong.get()}, "", CL_LINK_PROGRAM_FAILURE)), HasSubstr("multiply defined"));
}

TEST_F(Link, RefusesWhatCannotStart) {
  const Program object = compile(storing("1"));
  EXPECT_FALSE(link({}, "", CL_INVALID_VALUE));
  EXPECT_FALSE(link({object.get()}, "-DX", CL_INVALID_LINKER_OPTIONS));
  EXPECT_FALSE(link({object.get()}, "-enable-link-options", CL_INVALID_LINKER_OPTIONS));
  EXPECT_FALSE(link({object.get(), fromSource("").get()}, "", CL_INVALID_OPERATION));
  EXPECT_FALSE(link({build(storing("1")).get()}, "", CL_INVALID_OPERATION));
  EXPECT_EQ(buildStatus(link({object.get()})), CL_INVALID_OPERATION);
  EXPECT_EQ(clCompileProgram(object.get(), 0, nullptr, "-x", 0, nullptr, nullptr, nullptr, nullptr),
            CL_INVALID_COMPILER_OPTIONS);
  EXPECT_EQ(clCompileProgram(fromSource("?").get(), 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr),
            CL_COMPILE_PROGRAM_FAILURE);
}

TEST_F(Binary, OfEachTypeLoadsAgain) {
  const Program caller = fromBinary(binaryOf(compile("int f();" + storing("f()"))));
  const Program library = fromBinary(binaryOf(link({compile("int f() { return 8; }").get()}, "-create-library")));
  EXPECT_EQ(typeOf(library), CL_PROGRAM_BINARY_TYPE_LIBRARY);
  const std::string binary = binaryOf(link({caller.get(), library.get()}));

  const Program executable = fromBinary(binary);
  cl_int status = CL_SUCCESS;
  EXPECT_FALSE(clCreateKernel(executable.get(), "k", &status));
  EXPECT_EQ(status, CL_INVALID_PROGRAM_EXECUTABLE);
  ASSERT_EQ(buildStatus(executable), CL_SUCCESS);
  EXPECT_EQ(resultOf(executable), 8);
  EXPECT_EQ(binaryOf(executable), binary);
}

TEST_F(Binary, OfAnObjectBuildsIntoAnExecutable) {
  const Program program = fromBinary(binaryOf(compile(storing("3"))));
  ASSERT_EQ(buildStatus(program), CL_SUCCESS);
  EXPECT_EQ(resultOf(program), 3);
}

TEST_F(Binary, DescribesItsArgumentsIfItsBuildAsks) {
  for (const Program& original : {build(storing("4")), compile(storing("4"))}) {
    for (const bool asks : {false, true}) {
      const Program program = fromBinary(binaryOf(original));
      ASSERT_EQ(buildStatus(program, asks ? "-cl-kernel-arg-info" : ""), CL_SUCCESS);
      EXPECT_EQ(clGetKernelArgInfo(kernel(program).get(), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr),
                asks ? CL_SUCCESS : CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
      EXPECT_EQ(resultOf(program), 4);
    }
  }
}

// Two units, with a macro option and a header from a directory that is long gone.
TEST_F(Binary, OfVersion1Runs) {
  const Program program = fromBinary(readFile(SAMPLES "/version1.bin"));
  ASSERT_EQ(buildStatus(program), CL_SUCCESS);
  EXPECT_EQ(resultOf(program), 1234);
}

// Its options have -D V='7', which a shell reads as 7, and it includes "../top.h" from a header in a subdirectory.
TEST_F(Binary, OfVersion1KeepsItsQuotesAndPaths) {
  const Program program = fromBinary(readFile(SAMPLES "/version1_quoted.bin"));
  ASSERT_EQ(buildStatus(program), CL_SUCCESS);
  EXPECT_EQ(resultOf(program), 507);
}

TEST_F(Binary, IsRefusedAfterAnyDamage) {
  const std::string binary = binaryOf(build(storing("1")));
  fromBinary(
      "\x7f"
      "ELF",
      CL_INVALID_BINARY);
  fromBinary(binary + '\0', CL_INVALID_BINARY);
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed)
  for (size_t position = 0; position < binary.size(); position += position < 64 ? 1 : 1 + random() % 64) {
    std::string flipped = binary;
    flipped[position] ^= 1 << random() % 8;
    fromBinary(flipped, CL_INVALID_BINARY);
    fromBinary(binary.substr(0, position), position == 0 ? CL_INVALID_VALUE : CL_INVALID_BINARY);
  }
}

TEST_F(Link, UnitsThatNameNoDialectFollowALaterOne) {
  const Program early = compile("void bump(int* p) { ++*p; }");
  const Program later = compile("void bump(int* p); kernel void k(global int* out) { *out = 4; bump(out); }");
  EXPECT_EQ(resultOf(link({early.get(), later.get()})), 5);
}

}  // namespace
}  // namespace weft::test
