// Builds and launches what worker.py asks for. Weft reads its settings once, so each configuration needs a process.
// A request is words, numbers and blobs. A blob is its length, a space and its bytes. A reply is a status and blobs.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <stdexcept>

#include "support/session.hpp"

namespace weft::test {
namespace {

using Blobs = std::vector<std::string>;

template <class T = size_t>
T next() {
  T value{};
  if (!(std::cin >> value)) throw std::runtime_error("the request is cut short");
  return value;
}

std::string nextBlob() {
  std::string blob(next(), '\0');
  std::cin.ignore().read(blob.data(), std::ssize(blob));
  return blob;
}

std::vector<size_t> nextSizes() {
  std::vector<size_t> sizes(next());
  for (size_t& size : sizes) size = next();
  return sizes;
}

// Host memory that touches an unreadable page, so that a read past that end faults.
class FencedMemory {
 public:
  FencedMemory(const std::string& bytes, bool atEnd) {
    const size_t page = sysconf(_SC_PAGESIZE);
    const size_t usable = (bytes.size() + page - 1) / page * page;
    size_ = usable + 2 * page;
    mapping_ = static_cast<char*>(mmap(nullptr, size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (mapping_ == MAP_FAILED || mprotect(mapping_ + page, usable, PROT_READ | PROT_WRITE) != 0)
      throw std::runtime_error("there is no memory to map");
    data_ = mapping_ + page + (atEnd ? usable - bytes.size() : 0);
    bytes.copy(data_, bytes.size());
  }
  FencedMemory(const FencedMemory&) = delete;
  ~FencedMemory() { munmap(mapping_, size_); }

  char* data() const { return data_; }

 private:
  char* mapping_;
  char* data_;
  size_t size_;
};

class Launch {
 public:
  Launch(const Session& session, const Owned<cl_program>& program)
      : session_(session),
        kernel_(Session::kernel(program, next<std::string>())),
        range_{nextSizes(), nextSizes(), nextSizes()},
        arguments_(next()) {
    for (cl_uint index = 0; index < arguments_.size(); ++index) bind(index, arguments_[index]);
  }

  // The contents of each buffer and image afterwards.
  Blobs run() {
    session_.run(kernel_, range_);
    Blobs results;
    for (Argument& argument : arguments_) {
      if (!argument.bytes.empty()) readBack(argument);
      results.push_back(std::move(argument.bytes));
    }
    return results;
  }

 private:
  struct Argument {
    std::string bytes;
    std::array<size_t, 3> region{};
    std::unique_ptr<FencedMemory> host;
    std::shared_ptr<char> shared;  // in place of `memory`
    Owned<cl_mem> memory;
    Owned<cl_sampler> sampler;
  };

  void bind(cl_uint index, Argument& argument) {
    const auto set = [&](size_t size, const void* value) {
      check(clSetKernelArg(kernel_.get(), index, size, value), "clSetKernelArg");
    };
    const auto kind = next<std::string>();
    if (kind == "value") {
      const std::string value = nextBlob();
      set(value.size(), value.data());
    } else if (kind == "local") {
      set(next(), nullptr);
    } else if (kind == "same") {
      bindMemory(index, arguments_.at(next()));
    } else if (kind == "sampler") {
      cl_sampler handle = (argument.sampler = makeSampler()).get();
      set(sizeof(cl_sampler), static_cast<const void*>(&handle));
    } else {
      argument.memory = kind == "image" ? makeImage(argument) : makeBuffer(argument, kind);
      bindMemory(index, argument);
    }
  }

  void bindMemory(cl_uint index, const Argument& argument) {
    cl_mem handle = argument.memory.get();
    check(handle ? clSetKernelArg(kernel_.get(), index, sizeof(cl_mem), static_cast<const void*>(&handle))
                 : clSetKernelArgSVMPointer(kernel_.get(), index, argument.shared.get()),
          "setting an argument");
  }

  // An SVM pointer is to the middle of its allocation.
  std::shared_ptr<char> share(const std::string& bytes, bool isSystemMemory) const {
    constexpr size_t kBefore = 128;
    if (isSystemMemory) {
      const auto memory = std::make_shared<FencedMemory>(bytes, true);
      return {memory, memory->data()};
    }
    cl_context context = session_.context();
    const std::shared_ptr<void> memory(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, kBefore + bytes.size(), 0),
                                       [context](void* start) { clSVMFree(context, start); });
    if (!memory) throw std::runtime_error("clSVMAlloc has failed");
    char* data = static_cast<char*>(memory.get()) + kBefore;
    bytes.copy(data, bytes.size());
    return {memory, data};
  }

  Owned<cl_mem> makeBuffer(Argument& argument, const std::string& kind) const {
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> memory;
    if (kind == "untouched") {
      cl_ulong limit = 0;
      check(clGetDeviceInfo(session_.device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof limit, &limit, nullptr));
      memory.reset(clCreateBuffer(session_.context(), 0, std::min(next(), limit), nullptr, &status));
    } else {
      const auto placement = next<std::string>();
      argument.bytes = nextBlob();
      if (placement == "device") return session_.buffer(argument.bytes.data(), argument.bytes.size());
      if (placement == "svm" || placement == "system") {
        argument.shared = share(argument.bytes, placement == "system");
        return {};
      }
      argument.host = std::make_unique<FencedMemory>(argument.bytes, placement == "page-end");
      memory.reset(clCreateBuffer(session_.context(), CL_MEM_USE_HOST_PTR, argument.bytes.size(), argument.host->data(),
                                  &status));
    }
    check(status, "clCreateBuffer");
    return memory;
  }

  Owned<cl_mem> makeImage(Argument& argument) const {
    const cl_image_format format{next<cl_channel_order>(), next<cl_channel_type>()};
    const auto type = next<cl_mem_object_type>();
    argument.region = {next(), next(), next()};
    argument.bytes = nextBlob();
    const auto [width, height, depth] = argument.region;
    const cl_image_desc shape{type, width, height, depth, depth};
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> image(
        clCreateImage(session_.context(), CL_MEM_COPY_HOST_PTR, &format, &shape, argument.bytes.data(), &status));
    check(status, "clCreateImage");
    return image;
  }

  Owned<cl_sampler> makeSampler() const {
    const std::array state{next<cl_uint>(), next<cl_uint>(), next<cl_uint>()};
    cl_int status = CL_SUCCESS;
    Owned<cl_sampler> sampler(clCreateSampler(session_.context(), state[0], state[1], state[2], &status));
    check(status, "clCreateSampler");
    return sampler;
  }

  void readBack(Argument& argument) const {
    if (argument.shared) {
      argument.bytes.assign(argument.shared.get(), argument.bytes.size());
      return;
    }
    const std::array<size_t, 3> origin{};
    check(argument.region[0] == 0
              ? clEnqueueReadBuffer(session_.queue(), argument.memory.get(), CL_TRUE, 0, argument.bytes.size(),
                                    argument.bytes.data(), 0, nullptr, nullptr)
              : clEnqueueReadImage(session_.queue(), argument.memory.get(), CL_TRUE, origin.data(),
                                   argument.region.data(), 0, 0, argument.bytes.data(), 0, nullptr, nullptr),
          "reading back");
  }

  const Session& session_;
  Owned<cl_kernel> kernel_;
  Range range_;
  std::vector<Argument> arguments_;
};

std::string binaryOf(const Owned<cl_program>& program) {
  size_t size = 0;
  check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr), "clGetProgramInfo");
  std::string binary(size, '\0');
  char* destination = binary.data();
  check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof destination, &destination, nullptr));
  return binary;
}

Owned<cl_program> load(const Session& session, const std::string& binary) {
  cl_device_id device = session.device();
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(clCreateProgramWithBinary(session.context(), 1, &device, &size, &bytes, nullptr, &status));
  check(status, "clCreateProgramWithBinary");
  check(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
  return program;
}

Blobs answer(const std::string& request, const Session& session, Owned<cl_program>& program) {
  if (request == "launch") return Launch(session, program).run();
  if (request == "binary") return {binaryOf(program)};
  const std::string text = nextBlob();
  program = request == "load" ? load(session, text) : session.build(text, nextBlob());
  return {};
}

void reply(const char* status, const Blobs& blobs) {
  std::cout << status;
  for (const std::string& blob : blobs) std::cout << ' ' << blob.size();
  std::cout << '\n';
  for (const std::string& blob : blobs) std::cout << blob;
  std::cout.flush();
}

}  // namespace
}  // namespace weft::test

// An error may leave part of a request unread, so it ends the process.
int main() try {
  using namespace weft::test;
  std::ios::sync_with_stdio(false);
  const Session session;
  Owned<cl_program> program;
  reply("ok", {});
  for (std::string request; std::cin >> request;) reply("ok", answer(request, session, program));
} catch (const std::exception& error) {
  weft::test::reply("error", {error.what()});
  return 1;
}
