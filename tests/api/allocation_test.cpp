// The memory behind buffers: its margins, its reuse, and the size of its pages.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>

#include "api/api_fixture.hpp"

namespace weft::test {
namespace {

constexpr size_t kKibibyte = 1 << 10;
constexpr size_t kMebibyte = 1 << 20;
const size_t kPageBytes = getpagesize();

class Allocation : public ApiTest {
 protected:
  Owned<cl_mem> newBuffer(size_t bytes) const { return create(clCreateBuffer, context(), 0, bytes, nullptr); }

  // Mapping moves nothing, so this is where kernels find the buffer too.
  char* map(const Owned<cl_mem>& memory, size_t offset, size_t bytes, cl_map_flags flags = CL_MAP_READ) const {
    cl_int status = CL_SUCCESS;
    void* pointer =
        clEnqueueMapBuffer(queue(), memory.get(), CL_TRUE, flags, offset, bytes, 0, nullptr, nullptr, &status);
    check(status);
    return static_cast<char*>(pointer);
  }

  static size_t residentBytes(char* start, size_t bytes) {
    std::vector<unsigned char> pages(bytes / kPageBytes);
    EXPECT_EQ(mincore(start - reinterpret_cast<uintptr_t>(start) % kPageBytes, bytes, pages.data()), 0);
    return kPageBytes * std::ranges::count_if(pages, [](unsigned char page) { return page & 1; });
  }

  bool hasHugePagesAdvised(const Owned<cl_mem>& memory) const {
    const auto address = reinterpret_cast<uintptr_t>(map(memory, 0, 1));
    std::ifstream mappings("/proc/self/smaps");
    bool isInside = false;
    for (std::string line; std::getline(mappings, line);) {
      char* rest = nullptr;
      const uintptr_t start = std::strtoul(line.c_str(), &rest, 16);
      if (*rest == '-') isInside = start <= address && address < std::strtoul(rest + 1, nullptr, 16);
      if (isInside && line.starts_with("VmFlags:")) return line.find(" hg") != std::string::npos;
    }
    return false;
  }
};

TEST_F(Allocation, ForgivesReadsWellOutsideABuffer) {
  const auto strays = kernel(build(R"(
      kernel void k(global volatile char* p, long first, global int* reads) {
        p[first + get_global_id(0) * 4096];
        atomic_inc(reads);
      })"));
  for (const size_t bytes : {4 * kKibibyte, 90 * kKibibyte, kMebibyte - 1, kMebibyte, 16 * kMebibyte}) {
    const size_t margin = std::max(bytes, 256 * kKibibyte);
    const size_t pages = (bytes + 2 * margin) / kPageBytes;
    std::vector<cl_int> reads{0};
    run(strays, {{pages}}, newBuffer(bytes), -static_cast<cl_long>(margin), reads);
    EXPECT_EQ(reads[0], pages);
  }
}

TEST_F(Allocation, ReusedMemoryStartsAsZerosAndOverlapsNoOther) {
  for (int round = 0; round < 3; ++round) {
    std::vector<Owned<cl_mem>> buffers;
    for (size_t bytes = 3000; bytes < 2 * kMebibyte; bytes += bytes / 16) {
      for (int copy = 0; copy < 3; ++copy) {
        char* data = map(buffers.emplace_back(newBuffer(bytes)), 0, bytes, CL_MAP_WRITE);
        ASSERT_EQ(reinterpret_cast<uintptr_t>(data) % 128, 0);
        ASSERT_EQ(std::count(data, data + bytes, 0), bytes);
        std::fill_n(data, bytes, 1);
      }
    }
  }
}

TEST_F(Allocation, ScatteredWritesMakeLittleResident) {
  constexpr size_t kStride = 4 * kMebibyte;
  constexpr size_t kWrites = 64;
  constexpr size_t kBytes = kStride * kWrites;
  const auto memory = newBuffer(kBytes);
  for (size_t offset = 0; offset < kBytes; offset += kStride)
    check(clEnqueueWriteBuffer(queue(), memory.get(), CL_TRUE, offset, 1, "x", 0, nullptr, nullptr));
  const auto scatters = kernel(build("kernel void k(global char* p) { p[get_global_id(0) << 22 | 1 << 20] = 1; }"));
  for (int launch = 0; launch < 4; ++launch) run(scatters, {{kWrites}}, memory);
  char* data = map(memory, 0, kBytes, CL_MAP_WRITE);
  for (size_t offset = kStride / 2; offset < kBytes; offset += kStride) data[offset] = 1;
  EXPECT_EQ(residentBytes(data, kBytes), 3 * kWrites * kPageBytes);
}

TEST_F(Allocation, DenseUseGetsHugePages) {
  if (kIsEmulated || kPageBytes != 4096 || !std::filesystem::exists("/sys/kernel/mm/transparent_hugepage"))
    GTEST_SKIP() << "the system has no huge pages of 2 MiB";
  constexpr size_t kBytes = 8 * kMebibyte;
  const std::vector<char> data(kBytes);
  EXPECT_TRUE(hasHugePagesAdvised(buffer(data.data(), kBytes)));

  const auto written = newBuffer(kBytes);
  EXPECT_FALSE(hasHugePagesAdvised(written));
  check(clEnqueueWriteBuffer(queue(), written.get(), CL_TRUE, 0, kBytes, data.data(), 0, nullptr, nullptr));
  EXPECT_TRUE(hasHugePagesAdvised(written));

  const auto fills = kernel(build(R"(
      kernel void k(global int* p) { for (int i = get_global_id(0); i < 2 << 20; i += get_global_size(0)) p[i] = i; })"));
  const auto byMany = newBuffer(kBytes);
  run(fills, {{kBytes / 4}}, byMany);
  EXPECT_TRUE(hasHugePagesAdvised(byMany));
  const auto byOne = newBuffer(kBytes);
  for (int launch = 0; launch < 2; ++launch) run(fills, {{1}}, byOne);
  EXPECT_TRUE(hasHugePagesAdvised(byOne));
}

TEST_F(Allocation, CountsManyMappingsOfEachAddress) {
  constexpr size_t kBytes = 50'000;
  const auto memory = newBuffer(kBytes);
  std::vector<char*> pointers(2 * kBytes);
  for (size_t i = 0; i < pointers.size(); ++i) pointers[i] = map(memory, i % kBytes, 1);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, memory.get(), CL_MEM_MAP_COUNT), pointers.size());
  for (char* pointer : pointers) check(clEnqueueUnmapMemObject(queue(), memory.get(), pointer, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueUnmapMemObject(queue(), memory.get(), pointers[0], 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, memory.get(), CL_MEM_MAP_COUNT), 0);
  check(clFinish(queue()));
}

}  // namespace
}  // namespace weft::test
