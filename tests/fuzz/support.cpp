#include "fuzz/support.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace weft::fuzz {
namespace {

using test::check;
using test::Owned;

struct Handles {
  Handles() {
    const cl_image_format format{CL_R, CL_FLOAT};
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, 1, 1};
    buffer = clCreateBuffer(session().context(), 0, 1, nullptr, nullptr);
    image = clCreateImage(session().context(), 0, &format, &description, nullptr, nullptr);
    sampler = clCreateSampler(session().context(), CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, nullptr);
  }

  cl_mem buffer;
  cl_mem image;
  cl_sampler sampler;
};

void offerArguments(cl_kernel kernel, cl_uint index) {
  static const Handles handles;
  static constexpr std::array<char, 128> kZeros{};
  for (size_t size = 0; size <= kZeros.size(); size += 4) clSetKernelArg(kernel, index, size, kZeros.data());
  clSetKernelArg(kernel, index, 64, nullptr);
  clSetKernelArg(kernel, index, sizeof(cl_mem), &handles.buffer);
  clSetKernelArg(kernel, index, sizeof(cl_mem), &handles.image);
  clSetKernelArg(kernel, index, sizeof(cl_sampler), &handles.sampler);
}

// Reaches the checks of a launch, with groups that no kernel allows: a damaged one must not run.
void offerImpossibleRange(cl_kernel kernel, size_t largestGroup) {
  const size_t sizes[] = {largestGroup, 2, 1};
  require(
      clEnqueueNDRangeKernel(session().queue(), kernel, 3, nullptr, sizes, sizes, 0, nullptr, nullptr) != CL_SUCCESS,
      "a launch keeps to the kernel's largest group");
}

void exercise(cl_kernel kernel) {
  size_t size = 0;
  for (cl_uint query = CL_KERNEL_FUNCTION_NAME; query <= CL_KERNEL_ATTRIBUTES; ++query)
    check(clGetKernelInfo(kernel, query, 0, nullptr, &size));
  size_t groupSize = 0;
  check(clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_WORK_GROUP_SIZE, sizeof groupSize, &groupSize, nullptr));
  require(groupSize > 0, "a kernel allows some group size");
  cl_uint arguments = 0;
  check(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof arguments, &arguments, nullptr));
  for (cl_uint index = 0; index < arguments; ++index) {
    clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, 0, nullptr, &size);
    offerArguments(kernel, index);
  }
  offerImpossibleRange(kernel, groupSize);
}

}  // namespace

void require(bool condition, const char* promise) {
  if (condition) return;
  std::fprintf(stderr, "it is not true that %s\n", promise);
  std::abort();
}

const std::string& scratchFolder() {
  static const std::string folder = [] {
    std::string path = std::filesystem::temp_directory_path() / "weft-fuzz-XXXXXX";
    require(mkdtemp(path.data()) != nullptr, "there is a temporary folder");
    return path;
  }();
  [[maybe_unused]] static const int registered = std::atexit([] { std::filesystem::remove_all(folder); });
  return folder;
}

std::string readBytes(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  require(file.is_open(), "the file can be read");
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

// Some file systems write to the disk at once when a file is cut short and filled again.
void writeBytes(const std::string& path, std::string_view bytes) {
  std::remove(path.c_str());
  require((std::ofstream(path, std::ios::binary) << bytes).flush().good(), "the file can be written");
}

std::string cacheFolder() { return scratchFolder() + "/cache"; }

const test::Session& session() {
  static const test::Session instance = [] {
    setenv("OCL_ICD_VENDORS", WEFT_VENDORS, 1);
    setenv("WEFT_CACHE", cacheFolder().c_str(), 1);
    return test::Session();
  }();
  return instance;
}

std::string binaryOf(cl_program program) {
  size_t size = 0;
  check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
  std::string binary(size, '\0');
  char* target = binary.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof target, &target, nullptr));
  return binary;
}

size_t exerciseKernels(cl_program program) {
  cl_uint count = 0;
  check(clCreateKernelsInProgram(program, 0, nullptr, &count));
  std::vector<cl_kernel> kernels(count);
  check(clCreateKernelsInProgram(program, count, kernels.data(), nullptr));
  for (cl_kernel kernel : kernels) exercise(Owned<cl_kernel>(kernel).get());
  return count;
}

}  // namespace weft::fuzz
