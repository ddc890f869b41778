// A context and a queue on Weft, and the few calls that most tests make. Failures throw, which fails the test.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace weft::test {

// Under qemu, which passes on no advice on memory, enforces no limit, and has threads and mappings of its own.
inline constexpr bool kIsEmulated = IS_EMULATED;

void check(cl_int status, const char* call = "an OpenCL call");

struct Release {
  void operator()(cl_context handle) const { clReleaseContext(handle); }
  void operator()(cl_command_queue handle) const { clReleaseCommandQueue(handle); }
  void operator()(cl_mem handle) const { clReleaseMemObject(handle); }
  void operator()(cl_sampler handle) const { clReleaseSampler(handle); }
  void operator()(cl_program handle) const { clReleaseProgram(handle); }
  void operator()(cl_kernel handle) const { clReleaseKernel(handle); }
  void operator()(cl_event handle) const { clReleaseEvent(handle); }
};
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

struct Local {
  size_t bytes;
};

// An empty `local` or `offset` is passed as null.
struct Range {
  std::vector<size_t> global;
  std::vector<size_t> local;
  std::vector<size_t> offset;
};

class Session {
 public:
  Session();

  cl_device_id device() const { return device_; }
  cl_context context() const { return context_.get(); }
  cl_command_queue queue() const { return queue_.get(); }

  // Throws with the build log if the build fails.
  Owned<cl_program> build(const std::string& source, const std::string& options = "") const;
  static Owned<cl_kernel> kernel(const Owned<cl_program>& program, const std::string& name = "k");
  Owned<cl_mem> buffer(const void* data, size_t bytes) const;

  // Launches and waits. A std::vector becomes a buffer, and is read back unless it is const.
  template <class... Args>
  void run(const Owned<cl_kernel>& kernel, const Range& range, Args&&... args) const {
    Launch launch{kernel.get()};
    (bind(launch, args), ...);
    finish(launch, range);
  }

  // The same for the kernel `k` of a source text.
  template <class... Args>
  void run(const std::string& source, const Range& range, Args&&... args) const {
    run(kernel(build(source)), range, args...);
  }

 private:
  struct Staged {
    Owned<cl_mem> memory;
    void* readBackTo;
    size_t bytes;
  };
  struct Launch {
    cl_kernel kernel;
    cl_uint nextArg = 0;
    std::vector<Staged> buffers;
  };

  template <class T>
  void bind(Launch& launch, std::vector<T>& data) const {
    bindBuffer(launch, data.data(), data.size() * sizeof(T), data.data());
  }
  template <class T>
  void bind(Launch& launch, const std::vector<T>& data) const {
    bindBuffer(launch, data.data(), data.size() * sizeof(T), nullptr);
  }
  template <class T>
  void bind(Launch& launch, const std::unique_ptr<T, Release>& handle) const {
    bind(launch, handle.get());
  }
  void bind(Launch& launch, Local local) const { bindBytes(launch, nullptr, local.bytes); }
  template <class T>
  void bind(Launch& launch, const T& value) const {
    bindBytes(launch, &value, sizeof value);
  }

  static void bindBytes(Launch& launch, const void* value, size_t bytes);
  void bindBuffer(Launch& launch, const void* data, size_t bytes, void* readBackTo) const;
  void finish(const Launch& launch, const Range& range) const;

  cl_device_id device_ = nullptr;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
};

std::string buildLog(cl_program program, cl_device_id device);

}  // namespace weft::test
