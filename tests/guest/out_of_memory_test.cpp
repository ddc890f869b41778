// Wherever memory runs out, the call gives an error code and the context goes on working.
#include <sys/resource.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "guest/child.hpp"

namespace weft::test {
namespace {

auto isOutOfMemory() {
  return testing::AnyOf(CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

// Leaves the process this much more address space, for as long as it lives.
class Room {
 public:
  explicit Room(size_t bytes) {
    getrlimit(RLIMIT_AS, &usual_);
    const rlimit tight{(statusField("VmSize") << 10) + bytes, usual_.rlim_max};
    setrlimit(RLIMIT_AS, &tight);
  }
  Room(const Room&) = delete;
  ~Room() { setrlimit(RLIMIT_AS, &usual_); }

 private:
  rlimit usual_{};
};

// Takes all that the heap has left for this thread, but for `spared` bytes.
class Ballast {
 public:
  explicit Ballast(size_t spared) {
    void* spare = std::malloc(spared + 1);
    for (const size_t bytes : {65536, 1024, 16})
      while (void* block = std::malloc(bytes)) first_ = new (block) void*(first_);
    for (size_t bytes = 32; bytes < 1024; bytes += 16)
      while (void* block = std::malloc(bytes)) first_ = new (block) void*(first_);
    std::free(spare);
  }
  Ballast(const Ballast&) = delete;
  ~Ballast() {
    while (first_) std::free(std::exchange(first_, *static_cast<void**>(first_)));
  }

 private:
  void* first_ = nullptr;
};

// From a program to a result, up to the first error. It allocates nothing itself.
cl_int tryEverything(const Application& application) {
  const char* source = kAddOne;
  int value = 1;
  cl_int status = CL_SUCCESS;
  const Owned<cl_program> program(clCreateProgramWithSource(application.context(), 1, &source, nullptr, &status));
  if (program) status = clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr);
  if (status != CL_SUCCESS) return status;
  const Owned<cl_kernel> kernel(clCreateKernel(program.get(), "k", &status));
  if (!kernel) return status;
  const Owned<cl_mem> memory(clCreateBuffer(application.context(), CL_MEM_USE_HOST_PTR, sizeof value, &value, &status));
  if (memory) status = application.tryLaunch(kernel, memory);
  return status == CL_SUCCESS && value != 2 ? CL_INVALID_VALUE : status;
}

// The compiler's process inherits the limit.
TEST(OutOfMemory, InTheFirstBuildAndLaunch) {
  for (const size_t mebibytes : {0, 4, 40, 80, 100, 150, 300}) {
    SCOPED_TRACE(mebibytes);
    inChild([&] {
      const Application application;
      cl_int status = CL_SUCCESS;
      {
        const Room room(mebibytes * kMebibyte);
        status = tryEverything(application);
      }
      if (mebibytes == 0 || (mebibytes < 300 && status != CL_SUCCESS))
        EXPECT_THAT(status, testing::AnyOf(isOutOfMemory(), CL_BUILD_PROGRAM_FAILURE));
      else
        EXPECT_EQ(status, CL_SUCCESS);
      EXPECT_TRUE(application.works());
    });
  }
}

// With all in the cache, what runs short is the calling thread's heap, and the room for code and for a worker.
TEST(OutOfMemory, AtEachStepOfACachedBuildAndLaunch) {
  const TemporaryFolder cache;
  const auto inChildWithCache = [&](const std::function<void(const Application&)>& body) {
    inChild([&] {
      setenv("WEFT_CACHE", cache.path.c_str(), 1);
      body(Application());
    });
  };
  inChildWithCache([](const Application& application) { check(tryEverything(application)); });
  for (const size_t bytes : {size_t{0}, 8 * kMebibyte + 16384}) {
    inChildWithCache([&](const Application& application) {
      for (size_t spared = 0; spared < 100'000; spared += 16 + spared / 50) {
        cl_int status = CL_SUCCESS;
        {
          const Room room(0);
          const Ballast ballast(spared);
          status = tryEverything(application);
        }
        EXPECT_THAT(status, isOutOfMemory()) << spared;
      }
      for (size_t pages = 0; pages < 8; ++pages) {
        const Room room(bytes + pages * 4096);
        EXPECT_THAT(tryEverything(application), testing::AnyOf(CL_SUCCESS, isOutOfMemory()));
      }
      EXPECT_EQ(tryEverything(application), CL_SUCCESS);
    });
  }
}

TEST(OutOfMemory, OnAThreadThatIsNewToWeft) {
  inChild([] {
    const Application application;
    cl_int status = CL_SUCCESS;
    std::thread([&] {
      const Room room(0);
      const Ballast ballast(0);
      status = tryEverything(application);
    }).join();
    EXPECT_EQ(status, CL_OUT_OF_HOST_MEMORY);
    EXPECT_TRUE(application.works());
  });
}

TEST(OutOfMemory, InTheCompilerIsAFailedBuildThatSaysSo) {
  inChild([] {
    const Application application;
    const std::string large = "constant char a[] = {" + repeat("1,", 4 << 20) + "};";
    const Room room(250 * kMebibyte);
    EXPECT_THAT(application.refusal(large), HasSubstr("that ulimit -v sets"));
    EXPECT_TRUE(application.works());
  });
}

TEST(OutOfMemory, ForBuffersThreadsAndPrivateArrays) {
  inChild([] {
    const Application application;
    const int zero = 0;
    const Owned<cl_mem> memory = application.buffer(&zero, sizeof zero);
    const auto kernel =
        Session::kernel(application.build("kernel void k(global int* p) { int a[4000000]; a[*p] = 0; *p = a[0]; }"));
    const Owned<cl_event> event(clCreateUserEvent(application.context(), nullptr));
    const auto tryCallback = [&] {
      return clSetEventCallback(event.get(), CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr);
    };
    const auto tryWrite = [&] {
      return clEnqueueWriteBuffer(application.queue(), memory.get(), CL_TRUE, 0, sizeof zero, &zero, 0, nullptr,
                                  nullptr);
    };
    {
      const Room room(kMebibyte);
      cl_int status = CL_SUCCESS;
      EXPECT_EQ(clCreateBuffer(application.context(), 0, 64 * kMebibyte, nullptr, &status), nullptr);
      EXPECT_EQ(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
      EXPECT_EQ(tryCallback(), CL_OUT_OF_HOST_MEMORY);
      EXPECT_EQ(tryWrite(), CL_OUT_OF_HOST_MEMORY);
    }
    EXPECT_EQ(tryCallback(), CL_SUCCESS);
    EXPECT_EQ(tryWrite(), CL_SUCCESS);

    cl_mem handle = memory.get();
    cl_event gate = event.get();
    check(clSetKernelArg(kernel.get(), 0, sizeof handle, &handle));
    check(clEnqueueTask(application.queue(), kernel.get(), 1, &gate, nullptr));
    {
      const Room room(kMebibyte);
      check(clSetUserEventStatus(gate, CL_COMPLETE));
      EXPECT_EQ(clFinish(application.queue()), CL_OUT_OF_RESOURCES);
    }
    EXPECT_EQ(application.tryLaunch(kernel, memory), CL_SUCCESS);
  });
}

}  // namespace
}  // namespace weft::test
