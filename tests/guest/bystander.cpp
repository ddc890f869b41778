// Usage: bystander STEP...
// A step is a library to load with RTLD_GLOBAL; or `run`, which builds and runs a new kernel on every platform; or
// `cpus`, which prints the first device's compute units and every CPU that a thread of this process may use.
#include <CL/cl.h>
#include <dlfcn.h>
#include <sched.h>

#include <cstdio>
#include <filesystem>
#include <stdexcept>

#include "support/session.hpp"

namespace weft::test {
namespace {

void runOn(cl_platform_id platform, int addend) {
  cl_device_id device = nullptr;
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "clGetDeviceIDs");
  const Owned<cl_context> context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
  const Owned<cl_command_queue> queue(clCreateCommandQueue(context.get(), device, 0, nullptr));
  // Weft throws and catches an exception here, with its own unwinder.
  if (Owned<cl_mem>(clCreateBuffer(context.get(), 0, 0, nullptr, nullptr))) throw std::runtime_error("no refusal");

  const char* source = "kernel void k(global int* p) { p[get_global_id(0)] = hypot(3.0f, p[get_global_id(0)]) + N; }";
  const Owned<cl_program> program(clCreateProgramWithSource(context.get(), 1, &source, nullptr, nullptr));
  const std::string options = "-DN=" + std::to_string(addend) + ".5f";
  check(clBuildProgram(program.get(), 0, nullptr, options.c_str(), nullptr, nullptr), "clBuildProgram");
  const Owned<cl_kernel> kernel = Session::kernel(program);
  const size_t items = 1 << 18;
  const size_t bytes = items * sizeof(int);
  std::vector<int> data(items, 4);
  const Owned<cl_mem> memory(clCreateBuffer(context.get(), CL_MEM_COPY_HOST_PTR, bytes, data.data(), nullptr));
  cl_mem handle = memory.get();
  check(clSetKernelArg(kernel.get(), 0, sizeof handle, &handle));
  check(clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
  check(clEnqueueReadBuffer(queue.get(), handle, CL_TRUE, 0, bytes, data.data(), 0, nullptr, nullptr));

  char name[256];
  check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, nullptr));
  std::printf("%s is %s\n", name, data == std::vector<int>(items, 5 + addend) ? "right" : "wrong");
}

void runOnEveryPlatform(int addend) {
  cl_uint count = 0;
  check(clGetPlatformIDs(0, nullptr, &count), "clGetPlatformIDs");
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr));
  for (cl_platform_id platform : platforms) runOn(platform, addend);
}

void printCpus() {
  cl_uint units = 0;
  check(clGetDeviceInfo(Session().device(), CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr));
  cpu_set_t all{};
  for (const std::filesystem::path& task : std::filesystem::directory_iterator("/proc/self/task")) {
    cpu_set_t own{};
    sched_getaffinity(std::stoi(task.filename()), sizeof own, &own);
    CPU_OR(&all, &all, &own);
  }
  std::printf("units %u on", units);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
    if (CPU_ISSET(cpu, &all)) std::printf(" %d", cpu);
  std::printf("\n");
}

}  // namespace
}  // namespace weft::test

int main(int count, char** arguments) try {
  for (int index = 1; index < count; ++index) {
    const std::string_view step = arguments[index];
    if (step == "run")
      weft::test::runOnEveryPlatform(index);
    else if (step == "cpus")
      weft::test::printCpus();
    else if (!dlopen(arguments[index], RTLD_NOW | RTLD_GLOBAL))
      throw std::runtime_error(dlerror());
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
