#include "program/program_fixture.hpp"

namespace weft::test {
namespace {

using Build = ProgramFixture;

std::string repeat(const std::string& text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::string concatenated(std::initializer_list<std::string> parts) {
  std::string result;
  for (const std::string& part : parts) result += part;
  return result;
}

TEST_F(Build, SplitsOptionsAtUnquotedSpaces) {
  writeFile("base.h", "#define BASE 400\n");
  EXPECT_EQ(resultOf("#include \"base.h\"\n" + storing("BASE + SUM + FLAG + sizeof(WORD)"),
                     includeOption() + R"( -D SUM="10 + 20"  -DFLAG -D 'WORD="a -w"')"),
            436);
  EXPECT_EQ(resultOf(storing("sizeof(WORD)"), R"(-D WORD=\"pixel\")"), 6);
}

TEST_F(Build, TakesEveryStandardOption) {
  EXPECT_EQ(resultOf(storing("__FAST_RELAXED_MATH__ + 10 * sizeof(1.0)"),
                     "-cl-single-precision-constant -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt "
                     "-cl-opt-disable -cl-mad-enable -cl-no-signed-zeros -cl-unsafe-math-optimizations "
                     "-cl-finite-math-only -cl-fast-relaxed-math -cl-strict-aliasing -cl-kernel-arg-info -w -Werror"),
            41);
  EXPECT_EQ(resultOf(storing("__OPENCL_C_VERSION__"), "-cl-std=CL1.1"), 110);
}

TEST_F(Build, FlushesDenormalsOnlyOnRequest) {
  const std::string source = "kernel void k(global float* x) { x[0] *= 0.5f; x[1] *= 0x1p30f; }";
  for (const bool flush : {false, true, false}) {
    std::vector<cl_float> x{0x1p-126F, 0x1p-140F};
    run(kernel(build(source, flush ? "-cl-denorms-are-zero" : "")), {{1}}, x);
    EXPECT_THAT(x, testing::ElementsAre(flush ? 0 : 0x1p-127F, flush ? 0 : 0x1p-110F));
  }
}

TEST_F(Build, NamesABadOption) {
  for (const std::string option : {"-cl-no-such", "-create-library", "-I", "-cl-std=CL9", "-mllvm", "stray"}) {
    const Program program = fromSource(storing("1"));
    EXPECT_EQ(buildStatus(program, option.c_str()), CL_INVALID_BUILD_OPTIONS);
    EXPECT_THAT(logOf(program), HasSubstr("'" + option + "'"));
  }
}

TEST_F(Build, LogsDiagnosticsWithACaret) {
  EXPECT_THAT(refusal("kernel void k() {\n  nothing = 1;\n}"),
              HasSubstr("input.cl:2:3: error: use of undeclared identifier 'nothing'\n"
                        "    2 |   nothing = 1;\n"
                        "      |   ^"));
  const std::string warns = "#warning careful\n" + storing("1");
  EXPECT_THAT(logOf(build(warns)), HasSubstr("warning: careful"));
  EXPECT_EQ(logOf(build(warns, "-w")), "");
  EXPECT_THAT(refusal(warns, "-Werror"), HasSubstr("error: careful"));
}

TEST_F(Build, DefinesTheDevicesMacrosAndNoOthers) {
  std::string source = R"(
      #if defined(__SPIR__) || defined(__SPIR64__) || defined(cl_khr_gl_msaa_sharing) || defined(__opencl_c_images)
      #error
      #endif
  )";
  for (const std::string name : {"cl_khr_fp64", "cl_khr_int64_base_atomics", "cl_khr_3d_image_writes",
                                 "cl_khr_mipmap_image", "cl_khr_image2d_from_buffer"})
    source += concatenated({"#if !", name, "\n#error\n#endif\n#pragma OPENCL EXTENSION ", name, " : enable\n"});
  EXPECT_EQ(resultOf(source + storing("__OPENCL_VERSION__ + __IMAGE_SUPPORT__ + __ENDIAN_LITTLE__"), "-Werror"), 312);
  EXPECT_EQ(resultOf(storing("__OPENCL_C_VERSION__ + CL_VERSION_3_1"), "-cl-std=CL3.1 -Werror"), 620);
  EXPECT_THAT(logOf(build("#pragma OPENCL EXTENSION cl_amd_media_ops : enable\n")), HasSubstr("unsupported"));
}

TEST_F(Build, AcceptsWhatOlderCompilersDid) {
  EXPECT_EQ(resultOf(R"(
      inline int plain(int x) { return x + 1; }
      __attribute__((noinline)) inline int kept(int x) { return x + 10; }
      int first(global int* p) { return *p; }
      inline kernel void k(global uint2* out) {
        out->x = 100;
        const implicit = 1000;
        out->x = kept(plain(first(out))) + implicit;
      })"),
            1111);
}

TEST_F(Build, ReadsSourceAsEditorsSaveIt) {
  writeFile("saved.h", "\xEF\xBB\xBF#define TWO \\\r\n 2 // d\xC3\xA9j\xE0");
  EXPECT_EQ(resultOf("\xEF\xBB\xBF#include \"saved.h\"\r\n" + storing("TWO") + " // end", includeOption()), 2);

  const std::string first = std::string("#define ONE 1\n") + '\0';
  const std::string second = "\xEF\xBB\xBF" + storing("ONE");
  const char* strings[] = {first.data(), second.data()};
  const size_t lengths[] = {first.size(), 0};
  const Program program(clCreateProgramWithSource(context(), 2, strings, lengths, nullptr));
  ASSERT_EQ(buildStatus(program, "-Werror"), CL_SUCCESS) << logOf(program);
  EXPECT_EQ(resultOf(program), 1);
}

TEST_F(Build, IncludesAFileOnceByAnyPath) {
  writeFile("real/once.h", "#pragma once\nconstant int seven = 7;");
  std::filesystem::create_directory_symlink("real", folder / "link");
  EXPECT_EQ(resultOf("#include \"real/once.h\"\n#include \"link/once.h\"\n#include \"real/../real/once.h\"\n" +
                         storing("seven"),
                     includeOption()),
            7);
  EXPECT_THAT(refusal("#include \"/dev/zero\""), HasSubstr("file not found"));
}

TEST_F(Build, LetsFunctionsShareNamesWithLibraries) {
  const Program program = build(R"(
      typedef struct { int v[300]; } Block;
      __attribute__((overloadable)) int min(Block b) { return min(b.v[0], 5); }
      kernel void memset(global int* out) { Block b = {{9}}; b.v[*out + 1] = 1; *out = min(b) + b.v[*out + 2]; }
      kernel void exp(global int* out) { *out = 100 * exp(*out + 1.0f); })");
  EXPECT_EQ(resultOf(program, "memset"), 5);
  EXPECT_EQ(resultOf(program, "exp"), 271);
}

TEST_F(Build, FindsEveryFunctionThatAKernelReaches) {
  EXPECT_EQ(resultOf(R"(
      int later(int x);
      int inList() { return 1; }
      static int hidden() { return later(10); }
      kernel void k(global int* out) {
        const int2 list[] = {[1] = (int2)(inList(), ({ hidden(); }))};
        *out = list[1].x + list[1].y;
      }
      int later(int x) { return x; })"),
            11);
  EXPECT_EQ(resultOf("int f() { return 2; } int g() __attribute__((alias(\"f\")));" + storing("g()")), 2);
}

TEST_F(Build, RefusesWhatNoLaunchCouldRun) {
  EXPECT_THAT(refusal("int getpid(void);\n" + storing("getpid()")),
              HasSubstr("input.cl:2:41: error: function 'getpid' is called but never defined"));
  EXPECT_THAT(refusal("__attribute__((overloadable)) int f(float);" + storing("f(1)")), HasSubstr("'f(float)'"));
  EXPECT_THAT(refusal("extern constant int table[];" + storing("table[1]")), HasSubstr("'table' is used but never"));
  EXPECT_THAT(
      refusal("int b(int); int a(int n) { return n ? b(n) : 0; } int b(int n) { return a(n - 1); }" + storing("a(3)")),
      HasSubstr("recursive"));
  EXPECT_THAT(refusal("kernel void k() { __asm__ volatile(\"ud2\"); }"), HasSubstr("inline assembly"));
  EXPECT_THAT(refusal("kernel void k() { __builtin_trap(); }"), HasSubstr("__builtin_trap"));
  EXPECT_THAT(refusal("kernel void k(int i) { int a[1L << 40]; a[i] = 1; }"), HasSubstr("bytes of private memory"));
  EXPECT_THAT(refusal("kernel void k(int i) { local int a[1 << 20]; a[i] = 1; }"), HasSubstr("bytes of local memory"));
  EXPECT_THAT(refusal("constant int a[1L << 32] = {1};" + storing("a[*out]")), HasSubstr("bytes of constant data"));
}

TEST_F(Build, RefusesCallsThatMultiplyWithoutBound) {
  std::string source = "int f0(int x) { return x + 1; }";
  for (int level = 1; level <= 80; ++level) {
    const std::string below = "f" + std::to_string(level - 1);
    source += concatenated({"int f", std::to_string(level), "(int x) { return ", below, "(", below, "(x)); }"});
  }
  EXPECT_THAT(refusal(source + storing("f80(0)")), HasSubstr("instructions once its calls are inlined"));
}

TEST_F(Build, RefusesAbsurdNesting) {
  const size_t depth = 1'000'000;
  for (const std::string& source : {storing(repeat("!", depth) + "*out"), storing(repeat("(int)", depth) + "*out")})
    EXPECT_THAT(refusal(source, "-w"), HasSubstr("nests too deeply")) << source.substr(0, 60);
}

TEST_F(Build, TakesLongTablesAndSums) {
  EXPECT_EQ(resultOf("constant int table[] = {" + repeat("-1, ", 50'000) + "7};" + storing("table[*out + 50000]")), 7);
  EXPECT_EQ(resultOf(storing(repeat("1 + ", 5000) + "*out")), 5000);
}

TEST_F(Build, IgnoresPragmasThatWouldCrashClang) {
  EXPECT_EQ(resultOf("#pragma clang __debug crash\n#pragma clang __debug overflow_stack\n" + storing("1")), 1);
}

TEST_F(Build, ForADeviceCoversItsSubDevices) {
  if (info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_MAX_COMPUTE_UNITS) < 2) GTEST_SKIP();
  const cl_device_partition_property oneUnit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  cl_device_id devices[] = {device(), nullptr};
  check(clCreateSubDevices(device(), oneUnit, 1, &devices[1], nullptr));
  const Owned<cl_context> both(clCreateContext(nullptr, 2, devices, nullptr, nullptr, nullptr));
  check(clReleaseDevice(devices[1]));
  const char* source = "kernel void k() {}";
  for (const size_t built : {0, 1}) {
    const Program program(clCreateProgramWithSource(both.get(), 1, &source, nullptr, nullptr));
    check(clBuildProgram(program.get(), 1, &devices[built], "", nullptr, nullptr));
    EXPECT_EQ(info<cl_build_status>(clGetProgramBuildInfo, program.get(), devices[1 - built], CL_PROGRAM_BUILD_STATUS),
              built == 0 ? CL_BUILD_SUCCESS : CL_BUILD_NONE);
  }
}

TEST_F(Build, ReportsItsState) {
  const Program program = fromSource("kernel void a() {} kernel void NAME() {}");
  const auto status = [&] {
    return info<cl_build_status>(clGetProgramBuildInfo, program.get(), device(), CL_PROGRAM_BUILD_STATUS);
  };
  size_t count = 0;
  EXPECT_EQ(status(), CL_BUILD_NONE);
  EXPECT_EQ(clGetProgramInfo(program.get(), CL_PROGRAM_NUM_KERNELS, sizeof count, &count, nullptr),
            CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(buildStatus(program, "-DNAME=1"), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(status(), CL_BUILD_ERROR);

  const auto countCall = [](cl_program, void* calls) { ++*static_cast<size_t*>(calls); };
  EXPECT_EQ(clBuildProgram(program.get(), 0, nullptr, "", nullptr, &count), CL_INVALID_VALUE);
  EXPECT_EQ(clBuildProgram(program.get(), 0, nullptr, "-DNAME=b", countCall, &count), CL_SUCCESS);
  EXPECT_EQ(count, 1);
  EXPECT_EQ(status(), CL_BUILD_SUCCESS);
  EXPECT_EQ(info<std::string>(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES), "a;b");
  EXPECT_EQ(info<std::string>(clGetProgramBuildInfo, program.get(), device(), CL_PROGRAM_BUILD_OPTIONS), "-DNAME=b");

  Owned<cl_kernel> attached = kernel(program, "a");
  EXPECT_EQ(buildStatus(program), CL_INVALID_OPERATION);
  attached.reset();
  EXPECT_EQ(buildStatus(program), CL_SUCCESS);
}

TEST_F(Build, QuotesWorkAsInAShell) {
  EXPECT_EQ(resultOf(storing("S[1]"), R"(-D 'S="a\n"')"), '\n');
  EXPECT_EQ(resultOf(storing("S[1]"), R"(-D "S=\"a\t\"")"), '\t');
  EXPECT_EQ(resultOf(storing("A"), R"(-I "" -DA=2\ +\ 3)"), 5);
  const Program program = fromSource(storing("1"));
  EXPECT_EQ(buildStatus(program, "-D 'A=1 -w"), CL_INVALID_BUILD_OPTIONS);
  EXPECT_THAT(logOf(program), HasSubstr("never closed"));
}

TEST_F(Build, AttributesForLinkersAreIgnored) {
  EXPECT_EQ(resultOf("__attribute__((used)) constant int c = 4; __attribute__((used)) " + storing("c")), 4);
}

TEST_F(Build, EachStringEndsAtItsTerminator) {
  const std::string first("int a;\0\xCD\xCD stale", 15);
  const char* strings[] = {first.data(), "int b; not counted"};
  const size_t lengths[] = {first.size(), 6};
  const Program program(clCreateProgramWithSource(context(), 2, strings, lengths, nullptr));
  EXPECT_EQ(info<std::string>(clGetProgramInfo, program.get(), CL_PROGRAM_SOURCE), "int a;int b;");
}

TEST_F(Build, ReadsFilesThatArePastedTogether) {
  const std::string mark = "\xEF\xBB\xBF";
  EXPECT_EQ(resultOf("#define A 1\r\n" + mark + "#define B 2\r\n" + mark + storing("A + B"), "-Werror"), 3);
  const std::string first = mark + "#define A 4 // no last newline";
  const std::string second = mark + storing("A");
  const char* strings[] = {"", first.c_str(), second.c_str()};
  const Program program(clCreateProgramWithSource(context(), 3, strings, nullptr, nullptr));
  ASSERT_EQ(buildStatus(program, "-Werror"), CL_SUCCESS) << logOf(program);
  EXPECT_EQ(resultOf(program), 4);
}

TEST_F(Build, KeepsCharacterConstantsInDefinitions) {
  const std::pair<const char*, int> cases[] = {
      {"'7'", '7'},          {R"('\n')", '\n'},  {"' '", ' '},       {R"('"')", '"'},  {R"('\'')", '\''},
      {R"('\\')", '\\'},     {R"('\x41')", 'A'}, {R"('\101')", 'A'}, {R"('\0')", 0},   {"'-'", '-'},
      {"('a'+' '-'A')", 64}, {"'b'-'a'", 1},     {R"("'a'")", 'a'},  {R"(\'a\')", 'a'}};
  for (const auto& [value, expected] : cases)
    EXPECT_EQ(resultOf(storing("2 * (V) - (W)"), concatenated({"-D V=", value, " -DW=", value})), expected) << value;
}

TEST_F(Build, TakesApostrophesAsQuotesWhereAValueStarts) {
  for (const char* options : {"-D V='90 + 7'", "-DV='97'", "-D'V=100 -3'", "-D 'X' -D 'V'='96'+X", "-D V=90' + '7",
                              R"(-D 'V='"'"'a'"'"'')", R"(-D 'V='\''a'\')", R"(-D V='"a"[0]')"})
    EXPECT_EQ(resultOf(storing("V"), options), 97) << options;
}

TEST_F(Build, TakesAnApostropheWithinAWordAsALetter) {
  const std::string root = " -I \"" + folder.string() + "\"/";
  for (const std::string name : {"it's", "dogs'", "'90s", "rock'n'roll", "a='b'"}) {
    writeFile(name + "/v.h", "#define V " + std::to_string(name.size()));
    EXPECT_EQ(resultOf("#include <v.h>\n" + storing("V + C"), concatenated({root, name, root, name, " -DC='a'"})),
              name.size() + 'a');
  }
  writeFile("my own/v.h", "#define V 1");
  EXPECT_EQ(resultOf("#include <v.h>\n" + storing("V"), root + "'my own'"), 1);
}

TEST_F(Build, WarnsOfWhatOlderCompilersWarnedOf) {
  for (const std::string& source :
       {storing("0 < *out <= 5"), storing("5 > *out >= 1"), "int f(a) { return a; }" + storing("f(1)"),
        "f(int a) { return a; }" + storing("f(1)"), "int f(global uint* p) { return *p + 1; }" + storing("f(out)"),
        "int f(long p) { return p != 0; }" + storing("f(out)"),
        "int f(global int* p) { return p != 0; }" + storing("f(8)")}) {
    const Program program = build(source);
    EXPECT_THAT(logOf(program), HasSubstr("warning:")) << source;
    EXPECT_EQ(resultOf(program), 1) << source;
    EXPECT_THAT(refusal(source, "-Werror"), HasSubstr("error:"));
    EXPECT_EQ(logOf(build(source, "-Werror -w")), "");
  }
}

TEST_F(Build, NeedsNoDefinitionWhereConstantsSwitchAPathOff) {
  const std::string declarations = R"(
      int absent(int); extern constant int table[]; constant int never = 0;
      typedef struct { int size, have; } Features;
      int have() { return 0; }
      __attribute__((noinline)) int choose(const Features* f, int x) { return f->have ? absent(x) : x + 7; }
      kernel void k(global int* out) {)";
  for (const char* body :
       {"int flag = 0; *out = flag ? absent(1) : 7;", "*out = have() ? table[*out] : 7;",
        "Features f = {3, 0}; *out = choose(&f, *out);", "*out = 7; for (int i = 0; i < never; ++i) *out += absent(i);",
        "int modes[] = {1, 2}, i = 1; switch (modes[i]) { case 1: absent(0); break; default: *out = 7; }"})
    for (const char* options : {"-Werror", "-cl-opt-disable"})
      EXPECT_EQ(resultOf(declarations + body + "}", options), 7) << body;
  EXPECT_THAT(refusal(declarations + "Features f = {3, *out}; *out = choose(&f, 1); }"),
              HasSubstr("input.cl:5:89: error: function 'absent' is called but never defined"));
  EXPECT_THAT(refusal("float sinf(float);" + storing("sinf(0.0f)")), HasSubstr("'sinf' is called but never"));
}

TEST_F(Build, SamplersAtProgramScopeMayBeChosenAtRunTime) {
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  const cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 1};
  cl_int texel = 7;
  const Owned<cl_mem> image(clCreateImage(context(), CL_MEM_COPY_HOST_PTR, &format, &shape, &texel, nullptr));
  std::vector<cl_int> out(4);
  run(R"(constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
         const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
         kernel void k(read_only image1d_t image, global int* out) {
           out[get_global_id(0)] = read_imagei(image, get_global_id(0) & 1 ? edge : border, 5).x;
         })",
      {{4}}, image, out);
  EXPECT_THAT(out, testing::ElementsAre(0, 7, 0, 7));
}

}  // namespace
}  // namespace weft::test
