// Living in someone else's process.
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <clocale>
#include <csignal>
#include <set>
#include <thread>

#include "guest/child.hpp"
#include "guest/float_mode.hpp"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::Not;

constexpr const char* kSpin = "kernel void k(volatile global int* p) { while (*p); }";

// Takes the place of standard output, for as long as it lives.
class PrintedText {
 public:
  PrintedText() : usual_(stdout) {
    const auto write = [](void* self, const char* bytes, size_t count) -> ssize_t {
      static_cast<PrintedText*>(self)->text.append(bytes, count);
      static_cast<PrintedText*>(self)->writer = syscall(SYS_gettid);
      pthread_testcancel();  // as a real write would
      return count;
    };
    stdout = fopencookie(this, "w", {.write = write});
  }
  PrintedText(const PrintedText&) = delete;
  ~PrintedText() { std::fclose(std::exchange(stdout, usual_)); }

  std::string text;
  std::atomic<pid_t> writer = 0;

 private:
  std::FILE* usual_;
};

std::vector<pid_t> otherThreads() {
  std::vector<pid_t> threads;
  for (const fs::path& task : fs::directory_iterator("/proc/self/task")) threads.push_back(std::stoi(task.filename()));
  std::erase(threads, syscall(SYS_gettid));
  return threads;
}

void setBuffer(const Owned<cl_kernel>& kernel, const Owned<cl_mem>& memory) {
  cl_mem handle = memory.get();
  check(clSetKernelArg(kernel.get(), 0, sizeof handle, &handle));
}

// Returns once the compiler is at work for another thread, which builds and launches until the process ends.
void keepBuilding(const Application& application, bool launches) {
  static std::atomic<bool> hasBuilt = false;
  std::thread([&application, launches] {
    const std::string source = "kernel void k(global int* p) {" + repeat("*p = *p * @ ^ p[1];", 3000) + "}";
    for (;;) {
      const Owned<cl_program> program = application.build(source);
      hasBuilt = true;
      if (launches) application.run(Session::kernel(program), {{1}}, std::vector<int>(2));
    }
  }).detach();
  while (!hasBuilt) std::this_thread::yield();
}

std::string signalState() {
  std::string state;
  sigset_t blocked{};
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    state += testing::PrintToString(
        std::tuple(number, reinterpret_cast<void*>(action.sa_handler), action.sa_flags, sigismember(&blocked, number)));
  }
  stack_t alternate{};
  sigaltstack(nullptr, &alternate);
  return state + testing::PrintToString(std::tuple(alternate.ss_sp, alternate.ss_flags));
}

TEST(Guest, LeavesSignalsAndOtherProcessStateAlone) {
  inChild([] {
    const TemporaryFolder cache;
    setenv("WEFT_CACHE", cache.path.c_str(), 1);
    std::signal(SIGSEGV, [](int) { _exit(3); });
    const std::string before = signalState();
    const auto terminate = std::get_terminate();
    srandom(1);
    const long first = random();
    srandom(1);

    const Application application;
    EXPECT_TRUE(application.works());
    application.refusal("kernel void k() { nothing; }");
    application.refusal("kernel void k() { " + repeat("!", 1'000'000) + "1; }");
    application.refusal("constant int a[] = {[4000000000] = 1};");
    application.run("kernel void k(global int* p) { *p = 1 / *p + INT_MIN / (*p - 1); }", {{1}}, std::vector<int>(1));
    EXPECT_TRUE(application.works());

    EXPECT_EQ(signalState(), before);
    EXPECT_EQ(random(), first);
    EXPECT_EQ(std::get_terminate(), terminate);
    EXPECT_EQ(std::get_new_handler(), nullptr);
  });
}

TEST(Guest, ItsThreadsTakeNoSignalsButTheirOwnFaults) {
  if (kIsSanitized) GTEST_SKIP() << "a sanitizer gives each new thread the signal mask of its creator";
  inChild([] {
    static const Application& application = *new Application;
    EXPECT_TRUE(application.works());
    const Owned<cl_event> event(clCreateUserEvent(application.context(), nullptr));
    check(clSetEventCallback(event.get(), CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr));
    const auto bit = [](int number) { return uint64_t{1} << (number - 1); };
    const uint64_t hosts = bit(SIGINT) | bit(SIGTERM) | bit(SIGALRM) | bit(SIGCHLD) | bit(SIGUSR1);
    // Until both a worker and the callback thread show that mask. The test's time limit ends this if they never do.
    for (std::set<std::string> names; names.size() < 2;) {
      for (const pid_t thread : otherThreads()) {
        const std::string status = readFile("/proc/self/task/" + std::to_string(thread) + "/status");
        const size_t mask = status.find("SigBlk:");
        if (mask != std::string::npos &&
            (std::stoull(status.substr(mask + 7), nullptr, 16) & (hosts | bit(SIGSEGV))) == hosts)
          names.insert(status.substr(0, status.find('\n')));
      }
    }
  });
}

TEST(Guest, FloatingPointModeLeaksNeitherInNorOut) {
  inChild([] {
    const std::string source = R"(
        void compute(global float* out, float one, float tiny, float least) {
          out[0] = one + tiny;
          out[1] = least * 0.5f;
          out[2] = sqrt(one + one);
          out[3] = isnan(sqrt(-one)) + isinf(one / (one - one));
          out[4] = rint(one * 2.5f);
        }
        kernel void k(global float* p) {
          compute(p + 5, 1, 0x1p-30f, 0x1p-126f);
          compute(p, p[0], p[1], p[2]);
          printf("%.1f", p[4] + 0.0625f);
        })";
    for (const char* options : {"", "-cl-opt-disable"}) {
      std::vector<float> data{1, 0x1p-30F, 0x1p-126F, 0, 0, 0, 0, 0, 0, 0};
      std::string printed;
      setOddFloatMode();
      const auto before = floatMode();
      {
        PrintedText output;
        const Application application;
        application.run(Session::kernel(application.build(source, options)), {{1}}, data);
        printed = output.text;
      }
      const auto after = floatMode();
      std::fesetenv(FE_DFL_ENV);
      EXPECT_EQ(after, before);
      EXPECT_THAT(data, ElementsAre(1, 0x1p-127F, 0x1.6a09e6p0F, 2, 2, 1, 0x1p-127F, 0x1.6a09e6p0F, 2, 2));
      EXPECT_EQ(printed, "2.1");
    }
  });
}

TEST(Guest, AWorkerStartedInAnOddFloatingPointModeDropsIt) {
  inChild([] {
    const Application application;
    const auto kernel = Session::kernel(application.build(R"(kernel void k(global float* p) {
        printf("%a %a %.1f", p[0] + p[1], p[2] * 0.5f, p[0] / 32);
      })"));
    const float operands[] = {1, 0x1p-30F, 0x1p-126F};
    const Owned<cl_mem> memory = application.buffer(operands, sizeof operands);
    setBuffer(kernel, memory);
    std::string printed;
    setOddFloatMode();
    {
      PrintedText output;
      check(clEnqueueTask(application.queue(), kernel.get(), 0, nullptr, nullptr));
      while (output.writer == 0) std::this_thread::yield();
      check(clFinish(application.queue()));
      printed = output.text;
    }
    std::fesetenv(FE_DFL_ENV);
    EXPECT_EQ(printed, "0x1p+0 0x1p-127 0.0");
  });
}

TEST(Guest, ADecimalCommaLeaksNeitherInNorOut) {
  if (!fs::exists("/usr/share/i18n/locales/de_DE")) GTEST_SKIP() << "it needs the sources of the system's locales";
  const TemporaryFolder folder;
  outputOf("localedef -i de_DE -f ISO-8859-1 '" + (folder.path / "comma").string() + "'");
  inChild([&] {
    setenv("LOCPATH", folder.path.c_str(), 1);
    setenv("WEFT_PROFILE", (folder.path / "trace").c_str(), 1);
    ASSERT_NE(std::setlocale(LC_ALL, "comma"), nullptr);
    const Application application;
    std::vector<float> data(1);
    std::string printed;
    {
      PrintedText output;
      const auto program = application.build(
          R"(kernel void k(global float* p) { *p = 1.5f + STEP; printf("%.2f %v2hlg", *p, (float2)0.5f); })",
          "-DSTEP=0.25f");
      application.run(Session::kernel(program), {{1}}, data);
      printed = output.text;
    }
    EXPECT_EQ(data[0], 1.75F);
    EXPECT_EQ(printed, "1.75 0.5,0.5");
    EXPECT_THAT(buildLog(application.build("int f() { return 2.5f; }").get(), application.device()),
                HasSubstr("from 2.5 to 2"));
    EXPECT_THAT(readFile(folder.path / "trace"),
                testing::AllOf(HasSubstr("dur"), Not(testing::ContainsRegex("[0-9],[0-9]"))));
    EXPECT_EQ(std::to_string(0.5), "0,500000");
  });
}

TEST(Guest, PrintsNothingForClangsOwnPragmas) {
  inChild([] {
    const Application application;
    for (const std::string pragma :
         {"__debug assert", "__debug crash", "__debug parser_crash", "__debug llvm_fatal_error", "__debug dump x",
          "__debug llvm_unreachable", "__debug overflow_stack", "__debug macro M", "__debug diag_mapping",
          "__debug module_map m", "__debug modules all", "__debug sloc_usage", "__debug captured", "module build m",
          "module import m", "module load m", "module begin m"}) {
      std::string source = "#define M 1\nkernel void k(global int* p) { int x = M;\n#pragma clang ";
      source.append(pragma).append("\n_Pragma(\"clang ").append(pragma).append("\") { *p = x; } }");
      EXPECT_EQ(application.tryBuild(source).status, CL_SUCCESS) << pragma;
    }
  });
}

TEST(Guest, KernelsReachNoSymbolOfTheHost) {
  inChild([] {
    const Application application;
    const std::pair<std::string, const char*> attempts[] = {
        {"int getpid(void); #*p = getpid();", "'getpid' is called but never defined"},
        {"int f(void) __asm__(\"getpid\"); #*p = f();", "'getpid' is called but never defined"},
        {"__attribute__((weak)) int getpid(void); #*p = getpid();", "'getpid' is called but never defined"},
        {"static int f(void) __attribute__((weakref(\"getpid\"))); #*p = f();", "error"},
        {"#pragma redefine_extname f getpid\nint f(void); #*p = f();", "'getpid' is called but never defined"},
        {"void f(void) __asm__(\"memset\"); #f();", "'memset' is called but never defined"},
        {"void __weft_large_sine(void); #__weft_large_sine();", "is called but never defined"},
        {"void f(void) __asm__(\"weft.barrier\"); #f();", "is called but never defined"},
        {"extern constant long environ; #*p = environ;", "'environ' is used but never defined"},
        {"extern constant long e __asm__(\"environ\"); #*p = e;", "'environ' is used but never defined"},
        {"#__asm__ volatile(\"call getpid\");", "inline assembly"},
        {"__asm__(\"call getpid\"); #", "inline assembly"},
        {"#__builtin_abort();", "'abort' is called but never defined"},
        {"#_Complex float c = as_float(*p); *p = c * c;", "'__mulsc3' is called but never defined"},
        {"#*p = __builtin_elementwise_sin((float)*p);", "__builtin_sin is not part of OpenCL C"},
        {"#*p = (long)__builtin_frame_address(0);", "is not part of OpenCL C"},
        {"void f(void) __asm__(\"llvm.x86.sse2.pause\"); #f();", "is not part of OpenCL C"},
        {"int f(int, int) __asm__(\"llvm.sqrt.f32\"); #*p = f(1, 2);", "with the wrong type"},
        {"__attribute__((overloadable)) int get_global_id(uint); #*p = get_global_id(0);", "conflicting types"}};
    for (auto [source, reason] : attempts) {
      source.replace(source.rfind('#'), 1, "kernel void k(global int* p) {");
      EXPECT_THAT(application.refusal(source + "}"), HasSubstr(reason)) << source;
    }
  });
}

TEST(Guest, ArithmeticThatTheCpuLacksNeedsOnlyListedSymbols) {
  for (const char* cpu : {"", OLDEST_CPU}) {
    inChild([&] {
      setenv("WEFT_CPU", cpu, 1);
      const Application application;
      for (const std::string type : {"long double", "_BitInt(128)", "unsigned _BitInt(128)", "_Float16"}) {
        std::vector<int> data{12, 4, 0, 0};
        application.run("typedef " + type + R"( T;
            kernel void k(global int* p) {
              const T a = (float)p[0], b = (double)p[1], c = (_Float16)p[1];
              p[2] = (float)(a / b) + (double)(a * c) + (_Float16)(a - b);
              p[3] = __builtin_fmod(a, 5) + __builtin_fmaf(a, b, c) + __builtin_round(a / 4.0L) + __builtin_sqrtl(b);
            })",
                        {{1}}, data);
        EXPECT_THAT(data, ElementsAre(12, 4, 59, 59)) << type;
      }
    });
  }
}

TEST(Guest, ExitsWithWorkQueuedAndBuildsInProgress) {
  for (const bool launches : {false, true}) {
    inChild([&] {
      const Application& application = *new Application;
      keepBuilding(application, launches);
      const auto endless = Session::kernel(application.build(kSpin));
      const int one = 1;
      const auto flag = application.buffer(&one, sizeof one);
      setBuffer(endless, flag);
      for (int i = 0; i < 3; ++i) check(clEnqueueTask(application.queue(), endless.get(), 0, nullptr, nullptr));
      check(clFlush(application.queue()));
    });
  }
}

TEST(Guest, WorksAndReleasesInAnExitHandlerRegisteredBeforeItWasLoaded) {
  inChild(
      [] {
        static Application* application = nullptr;
        std::atexit([] {
          const bool works = application->works() && Application().works();
          delete application;
          std::fputs(works ? "right" : "wrong", stderr);
        });
        application = new Application;
        EXPECT_TRUE(application->works());
      },
      "right");
}

TEST(Guest, AForkedChildWorksOnItsOwnContextAndOnAnIdleInheritedOne) {
  if (__has_feature(thread_sanitizer)) GTEST_SKIP() << "ThreadSanitizer allows a forked child no threads";
  inChild([] {
    const Application application;
    EXPECT_TRUE(application.works());
    inChild([&] {
      EXPECT_TRUE(Application().works());
      EXPECT_TRUE(application.works());
      inChild([&] { EXPECT_TRUE(application.works()); });
    });
    EXPECT_TRUE(application.works());
  });
}

TEST(Guest, AForkedChildIsRefusedOnlyTheCommandsThatItInherited) {
  if (__has_feature(thread_sanitizer)) GTEST_SKIP() << "ThreadSanitizer allows a forked child no threads";
  inChild([] {
    static const Application& application = *new Application;
    const auto endless = Session::kernel(application.build(kSpin));
    const int one = 1;
    const auto flag = application.buffer(&one, sizeof one);
    setBuffer(endless, flag);
    cl_event running = nullptr;
    check(clEnqueueTask(application.queue(), endless.get(), 0, nullptr, &running));
    inChild([&] {
      EXPECT_EQ(clFinish(application.queue()), CL_OUT_OF_RESOURCES);
      EXPECT_EQ(clWaitForEvents(1, &running), CL_OUT_OF_RESOURCES);
      EXPECT_TRUE(Application().works());
    });
  });
}

TEST(Guest, AChildForkedDuringABuildWorks) {
  if (__has_feature(thread_sanitizer)) GTEST_SKIP() << "ThreadSanitizer allows a forked child no threads";
  inChild([] {
    keepBuilding(*new Application, /*launches=*/true);
    for (int round = 0; round < 10; ++round) inChild([] { EXPECT_TRUE(Application().works()); });
  });
}

TEST(Guest, AChildForkedDuringTheFirstUseWorks) {
  if (__has_feature(thread_sanitizer)) GTEST_SKIP() << "ThreadSanitizer allows a forked child no threads";
  for (int delay = 0; delay < 400; delay += 20)
    inChild([&] {
      cl_platform_id platform = nullptr;
      check(clGetPlatformIDs(1, &platform, nullptr));  // the loader's own lock is not Weft's to mend
      const std::jthread first([] { EXPECT_TRUE(Application().works()); });
      std::this_thread::sleep_for(std::chrono::microseconds(delay));
      inChild([] { EXPECT_TRUE(Application().works()); });
    });
}

// What this guards against happens only under qemu, so it is a suite that the quick tests of AArch64 can afford.
TEST(Spawning, TheCompilerStartsWhileOtherThreadsDo) {
  for (int round = 0; round < 6; ++round)
    inChild([] {
      const std::jthread starter([](const std::stop_token& stop) {
        while (!stop.stop_requested()) std::thread([] {}).join();
      });
      EXPECT_TRUE(Application().works());
    });
}

TEST(Guest, StaysLoadedAfterDlclose) {
  inChild([] {
    const Application application;
    EXPECT_TRUE(application.works());
    void* library = dlopen(WEFT_LIBRARY, RTLD_NOW | RTLD_NOLOAD);
    ASSERT_NE(library, nullptr);
    dlclose(library);
    dlclose(library);  // the loader's reference
    EXPECT_TRUE(application.works());
  });
}

TEST(Guest, ACancellationWaitsUntilTheCallIsOver) {
  inChild([] {
    const TemporaryFolder cache;
    setenv("WEFT_CACHE", cache.path.c_str(), 1);
    const Application application;
    PrintedText output;
    int stage = 0;
    std::thread([&] {
      pthread_cancel(pthread_self());
      stage += application.works();
      application.run(R"(kernel void k() { printf("printed"); })", {{1}});
      ++stage;
      pthread_testcancel();
      ++stage;
    }).join();
    if (stage != 2 || output.text != "printed" || !application.works()) _exit(1);
  });
}

TEST(Guest, WorkersKeepTheAffinityOfTheFirstCall) {
  for (const char* threads : {"", "3"}) {
    for (const bool pinsFirst : {false, true}) {
      inChild([&] {
        setenv("WEFT_THREADS", threads, 1);
        cpu_set_t one{}, expected{}, actual{};
        CPU_SET(sched_getcpu(), &one);
        if (pinsFirst) sched_setaffinity(0, sizeof one, &one);
        sched_getaffinity(0, sizeof expected, &expected);
        const Application application;
        sched_setaffinity(0, sizeof one, &one);
        EXPECT_TRUE(application.works());
        int workers = 0;
        for (const pid_t thread : otherThreads()) {
          if (readFile("/proc/self/task/" + std::to_string(thread) + "/comm") != "weft-worker\n") continue;
          sched_getaffinity(thread, sizeof actual, &actual);
          EXPECT_TRUE(CPU_EQUAL(&actual, &expected));
          ++workers;
        }
        EXPECT_GT(workers, 0);
      });
    }
  }
}

TEST(Guest, AThreadRunsTheBriefLaunchesThatItQueues) {
  inChild([] {
    const Application application;
    const auto brief = Session::kernel(application.build(R"(kernel void k() { printf("."); })"));
    PrintedText output;
    // The test's time limit ends this if none ever does.
    for (bool ranHere = false; !ranHere; check(clFinish(application.queue()))) {
      output.writer = 0;
      for (int i = 0; i < 16; ++i) check(clEnqueueTask(application.queue(), brief.get(), 0, nullptr, nullptr));
      ranHere = output.writer == syscall(SYS_gettid);
    }
  });
}

TEST(Guest, AThreadNeverRunsALoopThatItOnlyQueues) {
  inChild([] {
    const Application application;
    const auto spin = Session::kernel(application.build(kSpin));
    std::atomic<int> flag = 0;
    const Owned<cl_mem> memory(clCreateBuffer(application.context(), CL_MEM_USE_HOST_PTR, sizeof flag, &flag, nullptr));
    for (int round = 0; round < 5; ++round) {
      for (int i = 0; i < 50; ++i) check(application.tryLaunch(spin, memory));
      flag = 1;
      for (int i = 0; i < 100; ++i) check(clEnqueueTask(application.queue(), spin.get(), 0, nullptr, nullptr));
      flag = 0;
    }
    EXPECT_EQ(clFinish(application.queue()), CL_SUCCESS);
  });
}

TEST(Guest, SharesNoSymbolAndNeedsOnlyTheCLibrary) {
  if (kIsSanitized) GTEST_SKIP() << "a sanitized library needs its runtime";
  EXPECT_THAT(outputOf(WEFT_LLVM_BIN "/llvm-nm -C -j '" WEFT_LIBRARY "'"),
              Not(testing::ContainsRegex("clang::|llvm::(Module|TargetMachine)::")));
  EXPECT_EQ(outputOf(WEFT_LLVM_BIN "/llvm-nm -D --defined-only -j '" WEFT_LIBRARY "'"),
            "__jit_debug_descriptor\n__jit_debug_register_code\nclGetExtensionFunctionAddress\nclGetPlatformInfo\n"
            "clIcdGetPlatformIDsKHR\nweft_debug_state\nweft_on_finding\n");
  EXPECT_THAT(outputOf(WEFT_LLVM_BIN "/llvm-nm -D --undefined-only -j '" WEFT_LIBRARY "'"),
              Not(testing::ContainsRegex("(^|\n)(_Z[^G]|_Unwind|LLVM)")));
  EXPECT_THAT(
      outputOf(WEFT_LLVM_BIN "/llvm-readelf --needed-libs '" WEFT_LIBRARY "'"),
      testing::MatchesRegex("NeededLibraries .\n(  (ld-linux[-0-9a-z]*|lib(c|m|dl|rt|pthread)).so.[0-9]\n)+]\n"));
}

TEST(Guest, LoadsBesideOtherLibrariesInEitherOrder) {
  if (kIsSanitized) GTEST_SKIP() << "a sanitized library has no libstdc++ of its own";
  for (const std::string library : {WEFT_SHARED_LLVM, "libstdc++.so.6", "libtbb.so.12"}) {
    EXPECT_EQ(outputOf("'" BYSTANDER "' " + library + " run"), "Weft is right\n");
    EXPECT_EQ(outputOf("'" BYSTANDER "' run " + library + " run"), "Weft is right\nWeft is right\n");
  }
}

}  // namespace
}  // namespace weft::test
