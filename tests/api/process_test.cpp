// Settings, and living in someone else's process. Each EXPECT_EXIT starts this program afresh, with Weft not yet
// loaded.
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <atomic>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "api/api_fixture.hpp"

namespace weft::test {
namespace {

constexpr const char* kAddOne = "kernel void k(global int* p) { p[get_global_id(0)] += 1; }";

template <class Body>
void expectInFreshProcess(Body body, const char* standardError = "^$") {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(body() ? 0 : 1), testing::ExitedWithCode(0), standardError);
}

cl_uint computeUnits() { return info<cl_uint>(clGetDeviceInfo, Session().device(), CL_DEVICE_MAX_COMPUTE_UNITS); }

bool addsOne(const Session& session) {
  std::vector<int> data(64, 6);
  session.run(kAddOne, {{data.size()}}, data);
  return data == std::vector<int>(64, 7);
}

TEST(Settings, ThreadsFollowTheAffinityMask) {
  expectInFreshProcess([] {
    unsetenv("WEFT_THREADS");
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one) == 0 && computeUnits() == 1 && addsOne(Session());
  });
}

TEST(Settings, ABadValueGetsOneLineAndTheDefault) {
  const auto expectLine = [](const char* name, const char* value, const std::string& advice) {
    const std::string line =
        std::string("^weft: ") + name + "=" + value + " is not valid: give " + advice + "[^\n]*\n$";
    expectInFreshProcess([&] { return setenv(name, value, 1) == 0 && computeUnits() >= 1; }, line.c_str());
  };
  expectLine("WEFT_THREADS", "0", "a number from 1 to 1024");
  expectLine("WEFT_THREADS", "2x", "a number from 1 to 1024");
  expectLine("WEFT_WIDTH", "3", "1, 2, 4, 8 or 16");
  expectLine("WEFT_LOG", "errors,all", "any of errors, build");
  expectLine("WEFT_DEVICE_TYPE", "fpga", "cpu or gpu; using cpu");
}

TEST(Settings, TheDeviceCanAnswerAsAGpu) {
  expectInFreshProcess([] {
    setenv("WEFT_DEVICE_TYPE", "gpu", 1);
    const auto context = create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_GPU, nullptr, nullptr);
    const auto device = info<cl_device_id>(clGetContextInfo, context.get(), CL_CONTEXT_DEVICES);
    return info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU;
  });
}

TEST(Settings, FailuresAreLoggedOnlyOnRequest) {
  const auto failOnce = [] { return clEnqueueMarker(Session().queue(), nullptr) == CL_INVALID_VALUE; };
  expectInFreshProcess(failOnce);
  expectInFreshProcess([&] { return setenv("WEFT_LOG", "errors", 1) == 0 && failOnce(); },
                       "^weft: clEnqueueMarker: CL_INVALID_VALUE: event is NULL[^\n]*\n$");
}

TEST(Guest, ExitsWithWorkQueued) {
  expectInFreshProcess([] {
    static const Session& session = *new Session;
    const auto endless = Session::kernel(session.build("kernel void k(volatile global int* p) { while (*p); }"));
    const int one = 1;
    const auto flag = session.buffer(&one, sizeof one);
    cl_mem handle = flag.get();
    check(clSetKernelArg(endless.get(), 0, sizeof handle, &handle));
    for (int i = 0; i < 3; ++i) check(clEnqueueTask(session.queue(), endless.get(), 0, nullptr, nullptr));
    return clFlush(session.queue()) == CL_SUCCESS;
  });
}

TEST(Guest, BuildsAndRunsInAnExitHandlerRegisteredBeforeWeftWasLoaded) {
  expectInFreshProcess(
      [] {
        std::atexit([] { std::fputs(addsOne(Session()) ? "right" : "wrong", stderr); });
        return addsOne(Session());
      },
      "^right$");
}

bool succeedsInChild(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    std::exit(body() ? 0 : 1);
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

TEST(Guest, AForkedChildWorksBeforeTheFirstCommandAndIsRefusedAfter) {
  expectInFreshProcess([] {
    const Session session;
    return succeedsInChild([&] { return addsOne(session); }) && addsOne(session) &&
           succeedsInChild([&] { return clFinish(session.queue()) == CL_OUT_OF_RESOURCES; }) && addsOne(session);
  });
}

TEST(Guest, SurvivesRunningOutOfMemory) {
  expectInFreshProcess([] {
    const Session session;
    rlimit usual{};
    getrlimit(RLIMIT_AS, &usual);
    const rlimit none{0, usual.rlim_max};
    setrlimit(RLIMIT_AS, &none);
    const cl_int status = refusalOf(clCreateBuffer, session.context(), 0, 64 << 20, nullptr);
    setrlimit(RLIMIT_AS, &usual);
    return status == CL_MEM_OBJECT_ALLOCATION_FAILURE && addsOne(session);
  });
}

using GuestThreads = ApiTest;

TEST_F(GuestThreads, WorkersTakeNoSignals) {
  std::atomic<bool> ran = false;
  sigset_t blocked{};
  enqueueTask(queue(), [&] {
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    ran = true;
  });
  ASSERT_TRUE(eventually([&] { return ran.load(); }));
  for (const int number : {SIGINT, SIGTERM, SIGALRM, SIGCHLD, SIGUSR1})
    EXPECT_TRUE(sigismember(&blocked, number)) << number;
}

TEST_F(GuestThreads, FloatingPointModeLeaksNeitherInNorOut) {
  const auto compute = kernel(build("kernel void k(global float* p) { p[0] += p[1]; p[2] *= p[3]; }"));
  const std::vector<float> operands{1, 0x1p-30f, 0x1p-126f, 0.5f};
  std::fenv_t usual;
  std::fegetenv(&usual);
  for (int round = 0; round < 50; ++round) {
    std::vector<float> data = operands;
    std::fesetround(FE_UPWARD);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    const unsigned before = _mm_getcsr() & ~_MM_EXCEPT_MASK;
    run(compute, {{1}}, data);
    const unsigned after = _mm_getcsr() & ~_MM_EXCEPT_MASK;
    const int rounding = std::fegetround();
    std::fesetenv(&usual);
    ASSERT_EQ(after, before);
    ASSERT_EQ(rounding, FE_UPWARD);
    ASSERT_EQ(data[0], 1);
    ASSERT_EQ(data[2], 0x1p-127f);
  }
}

}  // namespace
}  // namespace weft::test
