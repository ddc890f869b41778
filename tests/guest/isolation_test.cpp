// The compiler's process: what it may do to a build, and what the application must never notice of it.
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <iterator>
#include <random>
#include <sstream>
#include <thread>

#include "guest/child.hpp"

namespace weft::test {
namespace {

using namespace std::chrono_literals;

// The test's time limit ends this if it never holds.
void await(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(5ms);
}

void signalWhenBusy(pid_t compiler, int signal) {
  await([&] { return readFile("/proc/" + std::to_string(compiler) + "/stat").find(") R ") != std::string::npos; });
  std::this_thread::sleep_for(200ms);
  kill(compiler, signal);
}

std::string endlessSource() { return "#define M0\n" + repeat("#define M` M@ M@\n", 60) + "#if M60 1\n#endif"; }

TEST(Isolation, AnIntegerUsedAsASamplerIsAnErrorAtItsPlace) {
  inChild([] {
    const Application application;
    const std::string head = "kernel void k(read_only image2d_t i, global float4* p) {";
    const std::string rest = "\n*p = read_imagef(i, s, (int2)0); }";
    for (const std::string& start : {head + "const int s = 0x10;", "constant int s = 0x10;" + head})
      EXPECT_THAT(application.refusal(start + rest), HasSubstr("input.cl:2:21: error: a sampler must be a sampler_t"));
  });
}

TEST(Isolation, ACrashIsAFailedBuild) {
  inChild([] {
    markCompilers();
    const Application application;
    EXPECT_TRUE(application.works());
    const std::jthread crasher(signalWhenBusy, ownCompilers().at(0), SIGSEGV);
    EXPECT_THAT(application.refusal(endlessSource()), HasSubstr("error: the compiler crashed"));
    EXPECT_TRUE(application.works());
  });
}

TEST(Isolation, AKilledCompilerFailsOneBuildAtMost) {
  inChild([] {
    markCompilers();
    const Application application;
    EXPECT_TRUE(application.works());
    for (const pid_t idle : ownCompilers()) kill(idle, SIGKILL);
    await([] { return ownCompilers().empty(); });
    EXPECT_TRUE(application.works());

    const std::jthread killer(signalWhenBusy, ownCompilers().at(0), SIGKILL);
    EXPECT_THAT(application.refusal(endlessSource()), HasSubstr("was killed"));
    EXPECT_TRUE(application.works());
  });
}

TEST(Isolation, TheCompilerIsNoChildAndHoldsNoDescriptor) {
  for (const int adoptsOrphans : {0, 1})
    inChild([&] {
      prctl(PR_SET_CHILD_SUBREAPER, adoptsOrphans);
      static std::atomic<int> signals = 0;
      std::signal(SIGCHLD, [](int) { ++signals; });
      std::array<int, 2> ends{};
      ASSERT_EQ(pipe(ends.data()), 0);
      EXPECT_TRUE(Application().works());
      close(ends[1]);
      pollfd readEnd{ends[0], POLLIN, 0};
      EXPECT_EQ(poll(&readEnd, 1, 0), 1);
      EXPECT_EQ(waitpid(-1, nullptr, WNOHANG | __WALL), -1);
      if (!adoptsOrphans) EXPECT_EQ(signals, 0);
    });
}

TEST(Isolation, TheCompilerEndsWithAnApplicationThatIsKilledInMidBuild) {
  inChild([] {
    markCompilers();
    const pid_t application = startChild([] { Application().tryBuild(endlessSource()); });
    await([] { return !ownCompilers().empty(); });
    kill(application, SIGKILL);
    EXPECT_EQ(awaitChild(application), SIGKILL);
    await([] { return ownCompilers().empty(); });
  });
}

TEST(Isolation, BuildsRunSideBySide) {
  inChild([] {
    markCompilers();
    const Application& application = *new Application;
    std::thread([&] { application.tryBuild(endlessSource()); }).detach();
    await([] { return !ownCompilers().empty(); });
    EXPECT_TRUE(application.works());
    EXPECT_EQ(ownCompilers().size(), 2);
    _exit(testing::Test::HasFailure());
  });
}

TEST(Isolation, AProcessThatFindsAllInTheCacheStartsNone) {
  const TemporaryFolder cache;
  for (const size_t compilers : {1, 0})
    inChild([&] {
      markCompilers();
      setenv("WEFT_CACHE", cache.path.c_str(), 1);
      EXPECT_TRUE(Application().works());
      EXPECT_EQ(ownCompilers().size(), compilers);
    });
}

TEST(Isolation, AMissingOrForeignCompilerFailsTheBuildWithTheReason) {
  inChild([] {
    const TemporaryFolder folder;
    std::filesystem::copy_file(WEFT_LIBRARY, folder.path / "libweft.so");
    setenv("OCL_ICD_VENDORS", (folder.path / "libweft.so").c_str(), 1);
    const Application application;
    EXPECT_THAT(application.refusal(kAddOne), HasSubstr("weft-compiler: No such file"));
    const std::filesystem::path compiler = folder.path / "weft-compiler";
    std::ofstream(compiler) << "#!/bin/sh\nexec '" WEFT_COMPILER "' 1234\n";
    std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
    EXPECT_THAT(application.refusal(kAddOne), HasSubstr("another build of Weft"));
    std::filesystem::remove(compiler);
    std::filesystem::create_symlink(WEFT_COMPILER, compiler);
    EXPECT_TRUE(application.works());
  });
}

TEST(Isolation, SurvivesAnApplicationThatClosesAndReusesItsDescriptors) {
  inChild([] {
    const TemporaryFolder folder;
    const Application application;
    EXPECT_TRUE(application.works());
    for (int descriptor = 3; descriptor < 1024; ++descriptor) close(descriptor);
    const int file = open((folder.path / "own").c_str(), O_RDWR | O_CREAT, 0600);
    for (int descriptor = file + 1; descriptor < 16; ++descriptor) dup2(file, descriptor);
    EXPECT_TRUE(application.works());
    for (int descriptor = file; descriptor < 16; ++descriptor) EXPECT_EQ(lseek(descriptor, 0, SEEK_END), 0);
  });
}

TEST(Isolation, KernelsRunWhereMemoryMayNotBecomeExecutable) {
  constexpr int kSetDenyWriteExecute = 65;
  constexpr int kGetDenyWriteExecute = 66;
  if (prctl(kGetDenyWriteExecute, 0, 0, 0, 0) < 0) GTEST_SKIP() << "needs Linux 6.3";
  inChild([] {
    ASSERT_EQ(prctl(kSetDenyWriteExecute, 1, 0, 0, 0), 0);
    EXPECT_TRUE(Application().works());
  });
}

// Swaps, drops and repeats the words of a kernel that uses much of the language.
std::string mutated(std::mt19937& random) {
  static const std::vector<std::string> kWords = [] {
    std::istringstream source(R"(
      typedef struct { float4 v ; int n [ 3 ] ; } S ;
      constant sampler_t fixed = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP ; constant int table [ ] = { 1 , 2 , 3 } ;
      float4 look ( read_only image2d_t image , sampler_t s , float2 at ) { return read_imagef ( image , s , at ) ; }
      kernel void other ( read_only image2d_t image , global S * out ) { const sampler_t own = 16 ;
        out -> v = look ( image , fixed , ( float2 ) 0 ) + read_imagef ( image , own , ( int2 ) 1 ) ; }
      kernel void k ( global int * p ) { local int shared [ 8 ] ; S s = { 0 } ; size_t id = get_local_id ( 0 ) ;
        event_t done = async_work_group_copy ( shared , p , 4 , 0 ) ; wait_group_events ( 1 , & done ) ;
        for ( int i = 0 ; i < 3 ; ++ i ) switch ( p [ i ] ) { case 1 : s . n [ i ] = table [ i ] ; break ; default : continue ; }
        barrier ( CLK_LOCAL_MEM_FENCE ) ; * p = convert_int_sat ( s . v . x ) + atomic_inc ( shared + id ) + s . n [ 1 ] ; })");
    return std::vector<std::string>(std::istream_iterator<std::string>(source), {});
  }();
  std::vector<std::string> words = kWords;
  for (unsigned changes = 1 + random() % 2; changes > 0; --changes) {
    std::string& word = words[random() % words.size()];
    const std::string& other = kWords[random() % kWords.size()];
    const std::array<std::string, 4> choices{"", other, std::string(word).append(" ").append(other), "int"};
    word = choices[random() % choices.size()];
  }
  std::string source;
  for (const std::string& word : words) source.append(word) += ' ';
  return source;
}

// A damaged kernel may never end, so it is compiled by a launch that never starts.
void compileWithoutRunning(const Application& application, cl_program program) {
  const Owned<cl_kernel> kernel(clCreateKernel(program, "k", nullptr));
  const Owned<cl_event> gate(clCreateUserEvent(application.context(), nullptr));
  cl_event never = gate.get();
  cl_mem none = nullptr;
  if (clSetKernelArg(kernel.get(), 0, sizeof none, &none) == CL_SUCCESS) {
    const size_t items = 8;
    clEnqueueNDRangeKernel(application.queue(), kernel.get(), 1, nullptr, &items, &items, 1, &never, nullptr);
  }
  check(clSetUserEventStatus(never, CL_INVALID_OPERATION));
}

TEST(Isolation, MutatedSourcesAndRandomKillsNeverHarmTheApplication) {
  inChild([] {
    markCompilers();
    const Application application;
    std::jthread killer([](const std::stop_token& stop) {
      for (std::mt19937 random(1); !stop.stop_requested();) {
        std::this_thread::sleep_for(random() % 200'000 * 1us);
        for (const pid_t compiler : ownCompilers()) kill(compiler, SIGKILL);
      }
    });
    std::mt19937 random(2);
    int built = 0;
    int killed = 0;
    int crashed = 0;
    const int sources = isFullSize() ? 10'000 : 400;
    for (int count = 0; count < sources; ++count) {
      const auto [program, status] = application.tryBuild(mutated(random));
      const std::string log = buildLog(program.get(), application.device());
      if (status == CL_SUCCESS) {
        compileWithoutRunning(application, program.get());
      } else {
        ASSERT_EQ(status, CL_BUILD_PROGRAM_FAILURE);
        EXPECT_THAT(log, HasSubstr("error"));
      }
      built += status == CL_SUCCESS;
      killed += log.find("was killed") != std::string::npos;
      crashed += log.find("crashed") != std::string::npos;
    }
    std::printf("of %d sources, %d built, %d crashed the compiler and %d met a kill\n", sources, built, crashed,
                killed);
    killer = {};
    EXPECT_GT(built, 0);
    EXPECT_TRUE(application.works());
  });
}

}  // namespace
}  // namespace weft::test
