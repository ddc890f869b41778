// Just past each limit comes an error that names it, and just within it all works.

#include <array>
#include <ctime>
#include <fstream>
#include <numeric>

#include "guest/child.hpp"

namespace weft::test {
namespace {

using testing::Each;

constexpr size_t kSmallStack = 64 << 10;

std::string kernelOf(const std::string& body) { return "kernel void k(global int* p) {" + body + "}"; }

std::string enclosed(const std::string& open, const std::string& inner, const std::string& close, size_t depth) {
  return repeat(open, depth) + inner + repeat(close, depth);
}

int resultOf(const Application& application, const std::string& source) {
  std::vector<int> data{1, 0};
  application.run(Session::kernel(application.build(source, "-w")), {{1}}, data);
  return data[0];
}

// Both on a small stack, and the context must go on working.
void expectRefusal(const std::string& source, const std::string& reason) {
  SCOPED_TRACE(source.substr(0, 100));
  inChild([&] {
    onThread(kSmallStack, [&] {
      const Application application;
      const auto start = std::chrono::steady_clock::now();
      EXPECT_THAT(application.refusal(source), HasSubstr(reason));
      if (isFullSize())
        std::printf("%.1f s: %s\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                    reason.c_str());
      EXPECT_TRUE(application.works());
    });
  });
}

void expectResult(const std::string& source, int expected) {
  SCOPED_TRACE(source.substr(0, 100));
  inChild([&] { onThread(kSmallStack, [&] { EXPECT_EQ(resultOf(Application(), source), expected); }); });
}

TEST(Limits, NestingOfEverySortIsRefused) {
  constexpr size_t kDepth = 100'000;
  for (const std::string& body :
       {"*p =" + enclosed("(", "1", ")", kDepth) + ";", "*p =" + enclosed("p[", "0", "]", kDepth) + ";",
        enclosed("{", "", "}", kDepth), "int a =" + enclosed("{", "1", "}", kDepth) + ";",
        "int " + enclosed("(", "a", ")", kDepth) + ";"})
    expectRefusal(kernelOf(body), "bracket nesting level exceeded maximum of 2048");
  expectRefusal(kernelOf("*p =" + repeat("- ", 10 * kDepth) + "1;"), "the source nests too deeply");
  expectRefusal(kernelOf(repeat("do ", 10 * kDepth)), "the source nests too deeply");
  expectRefusal("int f(int n) { return n ? f(n - 1) : 0; }" + kernelOf("*p = f(*p);"), "recursive");
  expectRefusal(kernelOf("k(p);"), "recursive");
}

TEST(Limits, DeepNestingRuns) {
  expectResult(kernelOf("*p =" + enclosed("(1 +", "*p", ")", 2000) + ";"), 2001);
  expectResult(kernelOf(enclosed("{", "*p = 5;", "}", 2000)), 5);
  expectResult(kernelOf("int x = *p; *p =" + repeat("~", 4001) + "x;"), -2);
  expectResult("constant int t[1][1][1] = {2};" + kernelOf("*p =" + repeat("t[0][0][0] * t[0][0][0] +", 1500) + "1;"),
               6001);
  expectResult(kernelOf(repeat("if (*p == -@) p[1] = @; else ", 300) + "*p = 3;"), 3);
  expectResult("struct S0 { int a; };" + repeat("struct S` { struct S@ a; };", 250) +
                   kernelOf("struct S250 s = {*p + 1}; *p = s" + repeat(".a", 251) + ";"),
               2);
  expectResult("int f0() { return 1; }" + repeat("int f`() { return f@() + 1; }", 1500) + kernelOf("*p = f1500();"),
               1501);
}

TEST(Limits, SourceThatMultipliesIsRefused) {
  expectRefusal(std::string(64 * kMebibyte + 1, ' '), "the limit is 67108864");
  if (!kIsSanitized) expectRefusal("constant int a[] = {[4000000000] = 1};", "memory limit");
  const std::string doubling = repeat("int f`(int x) { return f@(f@(x)); }", 19) + kernelOf("*p = f19(*p);");
  expectRefusal("int f0(int x) { return x + get_global_id(0); }" + doubling, "the limit is 4194304");
  expectRefusal("int f0(int x) { return " + repeat("x + ", 20) + "1; }" + doubling, "the limit is 16777216");
  expectRefusal("void f() {" + repeat("barrier(0);", 200) + "}" + kernelOf(repeat("f();", 200)),
                "the limit is 4194304");
  if (!isFullSize()) return;

  expectRefusal("#define P(a) a##a\n#define D(a) P(a)\n" + enclosed("D(", "x", ")", 60), "error: ");
  expectRefusal("#define M(a)" + repeat(" a", 1000) + "\nM(M(M(M(1))))", "memory limit");
  expectRefusal("#define M0\n" + repeat("#define M` M@ M@\n", 60) + "M60", "error: ");
}

TEST(Limits, ClangIsStoppedAfterAMinute) {
  if (!isFullSize()) GTEST_SKIP() << "set WEFT_TEST_FULL";
  // Clang is quadratic in the length of each chain.
  expectRefusal(kernelOf(repeat("*p =" + repeat("*p && ", 15'000) + "1;", 100)), "time limit of 60 s");
}

TEST(Limits, HeadersHaveThemToo) {
  const TemporaryFolder folder;
  const std::string include = "#include \"" + (folder.path / "header").string() + "\"\n";
  std::ofstream(folder.path / "header") << include << include;
  expectRefusal(include, "#include nested too deeply");
  std::filesystem::resize_file(folder.path / "header", 64 * kMebibyte + 1);
  expectRefusal(include, "File too large");
}

TEST(Limits, MemoryThatTheSourceAsksForIsRefusedByTheBuild) {
  expectRefusal(kernelOf("int a[(4 << 20) + 1]; a[*p] = 1;"), "bytes of private memory; the limit is 16777216");
  expectRefusal(kernelOf("int a __attribute__((aligned(1 << 25))); *p = (long)&a;"), "bytes of private memory");
  expectRefusal("void f(int i) { int a[1 << 20]; a[i] = 1; }" + kernelOf(repeat("f(*p);", 17)),
                "bytes of private memory once its calls are inlined; the limit is 67108864");
  expectRefusal(kernelOf("local char a[(256 << 10) + 1]; a[*p] = 1;"), "bytes of local memory; the limit is 262144");
  expectRefusal("constant char a[(256 << 20) + 1] = {1};" + kernelOf("*p = a[*p];"), "bytes of constant data");
  expectRefusal("constant int a[2] __attribute__((aligned(8192))) = {1};" + kernelOf("*p = a[*p];"),
                "aligned to more than 4096 bytes");

  expectResult(kernelOf("local char a[256 << 10]; a[(256 << 10) - *p] = 9; *p = a[(256 << 10) - 1];"), 9);
  expectResult("constant int a[2] __attribute__((aligned(4096))) = {1, 8};" + kernelOf("*p = a[*p];"), 8);
}

// Each work-item's array is as large as the largest group leaves room for, and it uses both ends.
void runLargePrivateArrays(const Application& application, const char* barrier, size_t ints, int calls) {
  const std::string source = "#define N " + std::to_string(ints) + "\n#define BARRIER " + barrier + R"(
      int echo(global int* p, int value) {
        int large[N];
        large[*p] = value;
        large[N - 1 - *p] = 1;
        BARRIER;
        return large[p[1]] + large[N - 1 - p[1]];
      }
      kernel void k(global int* out, global int* zeros) {
        int value = get_global_id(0);)" +
                             repeat("value = echo(zeros, value);", calls) + "out[get_global_id(0)] = value; }";
  const Owned<cl_kernel> kernel = Session::kernel(application.build(source));
  size_t group = 0;
  check(clGetKernelWorkGroupInfo(kernel.get(), nullptr, CL_KERNEL_WORK_GROUP_SIZE, sizeof group, &group, nullptr));
  std::vector<int> out(group), expected(group);
  std::iota(expected.begin(), expected.end(), calls);
  application.run(kernel, {{group}, {group}}, out, std::vector<int>(2));
  EXPECT_EQ(out, expected) << barrier << ' ' << ints;
}

TEST(Limits, LargePrivateArraysRunAtTheLargestGroupSize) {
  using Setting = std::pair<const char*, const char*>;
  for (const auto& [name, value] :
       {Setting{"WEFT_WIDTH", "1"}, Setting{"WEFT_WIDTH", "8"}, Setting{"WEFT_WIDTH", "16"}, Setting{"WEFT_CHECK", "1"},
        Setting{"WEFT_CHECK", "out-of-bounds"}, Setting{"WEFT_COMPILE_SECONDS", "0"}}) {
    // The first only waits for the workers, and the second runs kernels itself.
    for (const size_t stack : {kSmallStack, size_t{600} << 10}) {
      SCOPED_TRACE(testing::Message() << name << '=' << value << ", stack " << stack);
      inChild([&] {
        setenv(name, value, 1);
        // The checker clears a shadow of each array for each work-item.
        const size_t ints = name == std::string("WEFT_CHECK") ? 1 << 14 : isFullSize() ? (4 << 20) - 64 : 1 << 18;
        onThread(stack, [&] {
          const Application application;
          for (const char* barrier : {"", "barrier(CLK_LOCAL_MEM_FENCE)"})
            runLargePrivateArrays(application, barrier, ints, 4);
        });
      });
    }
  }
}

TEST(Limits, SmallArraysThatTheOptimizerRemovesLeaveTheGroupSizeAlone) {
  inChild([] {
    std::vector<int> data(1024);
    Application().run("int f(int x) { int a[4096]; a[0] = x; return a[0] + 1; }" +
                          kernelOf("int x = 0; barrier(CLK_LOCAL_MEM_FENCE);" + repeat("x = f(x);", 100) +
                                   "p[get_global_id(0)] = x;"),
                      {{data.size()}, {data.size()}}, data);
    EXPECT_THAT(data, Each(100));
  });
}

TEST(Limits, StrictFloatingPointIsNoForbiddenIntrinsic) {
  expectResult(kernelOf("\n#pragma clang fp exceptions(strict)\n*p = *p * 2.5f + 1;"), 3);
}

TEST(Limits, NoFrameOverflowsTheCallersStack) {
  const auto expectOnTightStack = [](const std::string& source, int expected) {
    inChild([&] {
      setenv("WEFT_THREADS", "1", 1);
      onThread(600 << 10, [&] { EXPECT_EQ(resultOf(Application(), source), expected); });
    });
  };
  expectOnTightStack(
      kernelOf("int a[2] __attribute__((aligned(1 << 23))); a[*p] = 4; *p = a[1] + (long)a % (1 << 23);"), 4);
  setenv("WEFT_COMPILE_SECONDS", "0", 1);
  expectOnTightStack(
      "int f(int i) { int a[3 << 20]; a[0] = i; a[i] = 6; return a[0] + a[1]; }" + kernelOf("*p = f(*p);"), 7);
  unsetenv("WEFT_COMPILE_SECONDS");
}

TEST(Limits, AKernelTooLargeToOptimizeStillRuns) {
  const auto runs = [](const char* seconds, const std::string& source, int expected) {
    inChild([&] {
      const TemporaryFolder folder;
      setenv("WEFT_COMPILE_SECONDS", seconds, 1);
      setenv("WEFT_PROFILE", (folder.path / "trace").c_str(), 1);
      const Application application;
      std::vector<int> data(16);
      application.run(source, {{16}, {16}}, data);
      EXPECT_THAT(data, Each(expected));
      EXPECT_THAT(readFile(folder.path / "trace"), HasSubstr("it is too large to optimise"));
      EXPECT_TRUE(application.works());
    });
  };
  // Optimising these would take minutes.
  runs("1",
       kernelOf("uint x = p[get_global_id(0)];" + repeat("for (int i = 0; i < 32; i++) x = x * ` ^ x >> i;", 4000) +
                "p[get_global_id(0)] = x + 3;"),
       3);
  runs("0",
       kernelOf("local int l[16]; const int i = get_local_id(0); int x = 0;" +
                repeat("for (int j = 0; j < 1; j++) { l[i] = x; barrier(CLK_LOCAL_MEM_FENCE); x = l[i ^ 1] + 1; "
                       "barrier(CLK_LOCAL_MEM_FENCE); }",
                       1000) +
                "p[i] = x;"),
       1000);
  if (!isFullSize()) return;
  runs("",
       "float f0(float x) { return pow(x, x); }" + repeat("float f`(float x) { return f@(f@(x)); }", 16) +
           kernelOf("p[get_global_id(0)] = f16(p[get_global_id(0)]);"),
       1);
}

// Only a symbol that is spelled by hand can give a built-in the wrong type, and only the launch finds that.
TEST(Limits, AFailedCompileIsAFailedLaunchWithItsReason) {
  const TemporaryFolder folder;
  inChild([&] {
    ASSERT_NE(std::freopen((folder.path / "log").c_str(), "w", stderr), nullptr);
    setenv("WEFT_LOG", "errors", 1);
    const Application application;
    const auto kernel = Session::kernel(application.build("int _Z3sinf(int, int);" + kernelOf("*p = _Z3sinf(*p, 1);")));
    const int zero = 0;
    EXPECT_EQ(application.tryLaunch(kernel, application.buffer(&zero, sizeof zero)), CL_OUT_OF_RESOURCES);
    EXPECT_TRUE(application.works());
  });
  EXPECT_THAT(readFile(folder.path / "log"), HasSubstr("which kernels cannot use"));
}

template <class T>
T deviceInfo(const Application& application, cl_device_info name) {
  T value{};
  check(clGetDeviceInfo(application.device(), name, sizeof value, &value, nullptr));
  return value;
}

TEST(Limits, EachImageAxisReachesItsLimitAndNoFurther) {
  inChild([] {
    const Application application;
    const auto limit = [&](cl_device_info name) { return deviceInfo<size_t>(application, name); };
    const auto create = [&](const cl_image_desc& description) {
      const cl_image_format format{CL_R, CL_UNORM_INT8};
      cl_int status = CL_SUCCESS;
      const Owned<cl_mem> image(clCreateImage(application.context(), 0, &format, &description, nullptr, &status));
      return status;
    };
    const size_t texels = limit(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
    const Owned<cl_mem> storage(clCreateBuffer(application.context(), 0, texels + 1, nullptr, nullptr));
    using Axis = std::tuple<cl_mem_object_type, size_t cl_image_desc::*, cl_device_info>;
    for (const auto& [type, axis, name] :
         {Axis{CL_MEM_OBJECT_IMAGE1D, &cl_image_desc::image_width, CL_DEVICE_IMAGE2D_MAX_WIDTH},
          Axis{CL_MEM_OBJECT_IMAGE1D_BUFFER, &cl_image_desc::image_width, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE},
          Axis{CL_MEM_OBJECT_IMAGE1D_ARRAY, &cl_image_desc::image_array_size, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
          Axis{CL_MEM_OBJECT_IMAGE2D, &cl_image_desc::image_width, CL_DEVICE_IMAGE2D_MAX_WIDTH},
          Axis{CL_MEM_OBJECT_IMAGE2D, &cl_image_desc::image_height, CL_DEVICE_IMAGE2D_MAX_HEIGHT},
          Axis{CL_MEM_OBJECT_IMAGE2D_ARRAY, &cl_image_desc::image_array_size, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
          Axis{CL_MEM_OBJECT_IMAGE3D, &cl_image_desc::image_width, CL_DEVICE_IMAGE3D_MAX_WIDTH},
          Axis{CL_MEM_OBJECT_IMAGE3D, &cl_image_desc::image_height, CL_DEVICE_IMAGE3D_MAX_HEIGHT},
          Axis{CL_MEM_OBJECT_IMAGE3D, &cl_image_desc::image_depth, CL_DEVICE_IMAGE3D_MAX_DEPTH}}) {
      cl_image_desc description{type, 2, 2, 2, 2};
      if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) description.buffer = storage.get();
      for (const size_t size : {limit(name), limit(name) + 1, (size_t{1} << 32) + 1, SIZE_MAX}) {
        description.*axis = size;
        EXPECT_EQ(create(description), size == limit(name) ? CL_SUCCESS : CL_INVALID_IMAGE_SIZE) << name << ' ' << size;
      }
    }

    const auto largest = deviceInfo<cl_ulong>(application, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    for (const size_t size : {largest + 1, SIZE_MAX}) {
      cl_int status = CL_SUCCESS;
      EXPECT_EQ(clCreateBuffer(application.context(), 0, size, nullptr, &status), nullptr);
      EXPECT_EQ(status, CL_INVALID_BUFFER_SIZE);
    }
  });
}

// Each of these, alone or times a small number, wraps around to something small.
TEST(Limits, NoOriginRegionOrPitchWrapsAround) {
  inChild([] {
    const Application application;
    cl_command_queue queue = application.queue();
    std::vector<int> host(4096);
    const Owned<cl_mem> a = application.buffer(host.data(), 4096), b = application.buffer(host.data(), 4096);
    const cl_image_format format{CL_R, CL_FLOAT};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE3D, 8, 8, 8};
    const Owned<cl_mem> image(clCreateImage(application.context(), 0, &format, &shape, nullptr, nullptr));

    // Two origins, a region, and two pairs of pitches.
    using Numbers = std::array<size_t, 13>;
    const Numbers good{0, 0, 0, 4, 4, 4, 4, 4, 4, 16, 128, 16, 128};
    const auto expectRefusals = [&](const char* name, const std::vector<int>& used,
                                    const std::function<cl_int(size_t*)>& call) {
      EXPECT_EQ(call(Numbers(good).data()), CL_SUCCESS) << name;
      for (const int index : used) {
        for (const size_t huge : {SIZE_MAX, SIZE_MAX - 3, size_t{1} << 63, (size_t{1} << 63) + 16}) {
          Numbers numbers = good;
          numbers[index] = huge;
          EXPECT_EQ(call(numbers.data()), CL_INVALID_VALUE) << name << ' ' << index << ' ' << huge;
        }
      }
    };
    std::vector<int> all(good.size());
    std::iota(all.begin(), all.end(), 0);
    expectRefusals("read", all, [&](size_t* n) {
      return clEnqueueReadBufferRect(queue, a.get(), CL_TRUE, n, n + 3, n + 6, n[9], n[10], n[11], n[12], host.data(),
                                     0, nullptr, nullptr);
    });
    expectRefusals("write", all, [&](size_t* n) {
      return clEnqueueWriteBufferRect(queue, a.get(), CL_TRUE, n, n + 3, n + 6, n[9], n[10], n[11], n[12], host.data(),
                                      0, nullptr, nullptr);
    });
    expectRefusals("copy", all, [&](size_t* n) {
      return clEnqueueCopyBufferRect(queue, a.get(), b.get(), n, n + 3, n + 6, n[9], n[10], n[11], n[12], 0, nullptr,
                                     nullptr);
    });
    expectRefusals("fill", {0, 6}, [&](size_t* n) {
      return clEnqueueFillBuffer(queue, a.get(), host.data(), 4, n[0], n[6], 0, nullptr, nullptr);
    });
    expectRefusals("map", {0, 6}, [&](size_t* n) {
      cl_int status = CL_SUCCESS;
      clEnqueueMapBuffer(queue, a.get(), CL_TRUE, CL_MAP_READ, n[0], n[6], 0, nullptr, nullptr, &status);
      return status;
    });
    expectRefusals("sub-buffer", {0, 6}, [&](size_t* n) {
      const cl_buffer_region region{n[0], n[6]};
      cl_int status = CL_SUCCESS;
      const Owned<cl_mem> part(clCreateSubBuffer(a.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
      return status;
    });
    expectRefusals("write image", {3, 4, 5, 6, 7, 8, 9, 10}, [&](size_t* n) {
      return clEnqueueWriteImage(queue, image.get(), CL_TRUE, n + 3, n + 6, n[9], n[10], host.data(), 0, nullptr,
                                 nullptr);
    });
    expectRefusals("copy image", {0, 1, 2, 3, 4, 5, 6, 7, 8}, [&](size_t* n) {
      return clEnqueueCopyImage(queue, image.get(), image.get(), n, n + 3, n + 6, 0, nullptr, nullptr);
    });
    expectRefusals("buffer to image", {0, 3, 4, 5, 6, 7, 8}, [&](size_t* n) {
      return clEnqueueCopyBufferToImage(queue, b.get(), image.get(), n[0], n + 3, n + 6, 0, nullptr, nullptr);
    });
    check(clFinish(queue));
  });
}

TEST(Limits, GlobalIdsReachTheTopOfASize) {
  inChild([] {
    const Application application;
    const auto kernel = Session::kernel(application.build(
        "kernel void k(global ulong* p) { p[get_global_id(0) - get_global_offset(0)] = get_global_id(0); }"));
    for (const size_t offset :
         {size_t{INT32_MAX} - 20, size_t{UINT32_MAX} - 20, size_t{INT64_MAX} - 20, SIZE_MAX - 50}) {
      std::vector<size_t> ids(50), expected(50);
      std::iota(expected.begin(), expected.end(), offset);
      application.run(kernel, {{ids.size()}, {}, {offset}}, ids);
      EXPECT_EQ(ids, expected);
    }
  });
}

}  // namespace
}  // namespace weft::test
