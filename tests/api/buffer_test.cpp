#include <array>
#include <cstdint>
#include <mutex>
#include <random>
#include <set>
#include <utility>

#include "api/api_fixture.hpp"

namespace weft::test {
namespace {

using Bytes = std::vector<uint8_t>;
using Triple = std::array<size_t, 3>;

// A period that no pitch or piece size shares.
Bytes counting(size_t size) {
  Bytes bytes(size);
  for (size_t i = 0; i < size; ++i) bytes[i] = i % 251;
  return bytes;
}

struct Rect {
  Triple origin;
  size_t rowPitch;
  size_t slicePitch;

  std::vector<size_t> offsets(const Triple& region) const {
    std::vector<size_t> all;
    for (size_t z = 0; z < region[2]; ++z)
      for (size_t y = 0; y < region[1]; ++y)
        for (size_t x = 0; x < region[0]; ++x)
          all.push_back((origin[2] + z) * slicePitch + (origin[1] + y) * rowPitch + origin[0] + x);
    return all;
  }
};

Bytes copied(Bytes target, const Rect& to, const Bytes& source, const Rect& from, const Triple& region) {
  const std::vector<size_t> writes = to.offsets(region), reads = from.offsets(region);
  for (size_t i = 0; i < reads.size(); ++i) target.at(writes[i]) = source.at(reads[i]);
  return target;
}

class Buffers : public ApiTest {
 protected:
  Owned<cl_mem> bufferOf(const Bytes& bytes) const { return buffer(bytes.data(), bytes.size()); }
  Owned<cl_mem> newBuffer(cl_mem_flags flags, size_t size = 1024) const {
    return create(clCreateBuffer, context(), flags, size, nullptr);
  }

  static Owned<cl_mem> part(const Owned<cl_mem>& parent, cl_buffer_region region, cl_mem_flags flags = 0) {
    return create(clCreateSubBuffer, parent.get(), flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }

  Bytes contents(const Owned<cl_mem>& memory) const {
    Bytes bytes(info<size_t>(clGetMemObjectInfo, memory.get(), CL_MEM_SIZE));
    check(clEnqueueReadBuffer(queue(), memory.get(), CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr));
    return bytes;
  }

  cl_int copyRect(const Owned<cl_mem>& source, const Rect& from, const Owned<cl_mem>& target, const Rect& to,
                  const Triple& region) const {
    return clEnqueueCopyBufferRect(queue(), source.get(), target.get(), from.origin.data(), to.origin.data(),
                                   region.data(), from.rowPitch, from.slicePitch, to.rowPitch, to.slicePitch, 0,
                                   nullptr, nullptr);
  }

  void* map(const Owned<cl_mem>& memory, cl_map_flags flags, size_t offset, cl_int* status) const {
    return clEnqueueMapBuffer(queue(), memory.get(), CL_TRUE, flags, offset, 8, 0, nullptr, nullptr, status);
  }
};

TEST_F(Buffers, StartAsZerosEvenWhereAnotherWasReleased) {
  for (const size_t size : {1, 532, 40'000, 1'000'000, 3'000'000}) {
    const Bytes ones(size, 0xFF);
    for (const cl_mem_flags flags : {CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_ONLY}) {
      bufferOf(ones).reset();
      EXPECT_EQ(contents(newBuffer(flags, size)), Bytes(size)) << size << " bytes";
    }
  }
}

TEST_F(Buffers, RefusesBadFlagsSizesAndPointers) {
  int data = 0;
  const auto refusal = [&](cl_mem_flags flags, size_t size, void* pointer) {
    return refusalOf(clCreateBuffer, context(), flags, size, pointer);
  };
  EXPECT_EQ(refusal(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &data), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(1 << 6, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(CL_MEM_USE_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(refusal(CL_MEM_ALLOC_HOST_PTR, 4, &data), CL_INVALID_HOST_PTR);
  EXPECT_EQ(refusal(0, info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE) + 1, nullptr),
            CL_INVALID_BUFFER_SIZE);
}

TEST_F(Buffers, RangesThatWrapAroundAreOutOfBounds) {
  const auto a = newBuffer(0), b = newBuffer(0);
  Bytes host(1024);
  EXPECT_EQ(clEnqueueReadBuffer(queue(), a.get(), CL_TRUE, SIZE_MAX - 3, 8, host.data(), 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), a.get(), b.get(), 0, 1, 1024, 0, nullptr, nullptr), CL_INVALID_VALUE);
  const size_t half = size_t{1} << 63;
  EXPECT_EQ(copyRect(a, {{0, 2, 0}, half, 0}, b, {}, {4, 1, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(copyRect(a, {{}, half, 0}, b, {}, {4, 3, 1}), CL_INVALID_VALUE);
}

TEST_F(Buffers, RefusesBadPitchesAndEmptyRegions) {
  const auto a = newBuffer(0), b = newBuffer(0);
  EXPECT_EQ(copyRect(a, {}, b, {}, {4, 0, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(copyRect(a, {{}, 3, 0}, b, {}, {4, 2, 2}), CL_INVALID_VALUE);
  EXPECT_EQ(copyRect(a, {{}, 8, 8}, b, {}, {4, 2, 2}), CL_INVALID_VALUE);
  EXPECT_EQ(copyRect(a, {{}, 8, 20}, b, {}, {4, 2, 2}), CL_INVALID_VALUE);
}

TEST_F(Buffers, UsesHostMemoryInPlaceAtAnyAlignment) {
  Bytes host(65);
  const auto memory = create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 64, &host[1]);
  const uint8_t seven = 7;
  check(clEnqueueFillBuffer(queue(), memory.get(), &seven, 1, 2, 3, 0, nullptr, nullptr));
  check(clFinish(queue()));
  EXPECT_EQ(Bytes(&host[2], &host[7]), (Bytes{0, 7, 7, 7, 0}));
  void* mapped = map(memory, CL_MAP_READ, 9, nullptr);
  EXPECT_EQ(mapped, &host[10]);
  check(clEnqueueUnmapMemObject(queue(), memory.get(), mapped, 0, nullptr, nullptr));
}

TEST_F(Buffers, CountsMappingsAndRefusesAStrangersPointer) {
  const auto memory = bufferOf(counting(64));
  auto* first = static_cast<uint8_t*>(map(memory, CL_MAP_READ, 8, nullptr));
  EXPECT_EQ(map(memory, CL_MAP_READ, 8, nullptr), first);
  EXPECT_EQ(*first, 8);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, memory.get(), CL_MEM_MAP_COUNT), 2u);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue(), memory.get(), first + 1, 0, nullptr, nullptr), CL_INVALID_VALUE);
  for (const cl_int expected : {CL_SUCCESS, CL_SUCCESS, CL_INVALID_VALUE})
    EXPECT_EQ(clEnqueueUnmapMemObject(queue(), memory.get(), first, 0, nullptr, nullptr), expected);
}

TEST_F(Buffers, HostAccessFlagsBindTheHostAndPassToSubBuffers) {
  const auto readOnly = part(newBuffer(CL_MEM_HOST_READ_ONLY), {128, 128});
  const auto writeOnly = newBuffer(CL_MEM_HOST_WRITE_ONLY);
  Bytes host(8);
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(clEnqueueWriteBuffer(queue(), readOnly.get(), CL_TRUE, 0, 8, host.data(), 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  EXPECT_EQ(clEnqueueReadBuffer(queue(), writeOnly.get(), CL_TRUE, 0, 8, host.data(), 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  EXPECT_EQ(map(readOnly, CL_MAP_WRITE_INVALIDATE_REGION, 0, &status), nullptr);
  EXPECT_EQ(status, CL_INVALID_OPERATION);
  EXPECT_EQ(map(writeOnly, CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION, 0, &status), nullptr);
  EXPECT_EQ(status, CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), writeOnly.get(), readOnly.get(), 0, 0, 8, 0, nullptr, nullptr), CL_SUCCESS);
}

TEST_F(Buffers, SubBuffersAreViewsThatMayOnlyNarrowAccess) {
  const Bytes bytes = counting(1024);
  const auto view = part(bufferOf(bytes), {256, 100});
  EXPECT_EQ(contents(view), Bytes(&bytes[256], &bytes[356]));
  EXPECT_EQ(info<size_t>(clGetMemObjectInfo, view.get(), CL_MEM_OFFSET), 256u);

  const auto parent = newBuffer(CL_MEM_READ_ONLY);
  const auto refusal = [](const Owned<cl_mem>& of, cl_mem_flags flags, cl_buffer_region region) {
    return refusalOf(clCreateSubBuffer, of.get(), flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_EQ(refusal(parent, CL_MEM_READ_WRITE, {0, 8}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(parent, CL_MEM_ALLOC_HOST_PTR, {0, 8}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(parent, 0, {896, 129}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(parent, 0, {0, 0}), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal(parent, 0, {64, 8}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(refusal(view, 0, {0, 8}), CL_INVALID_MEM_OBJECT);
}

TEST_F(Buffers, OverlapIsFoundThroughSubBuffers) {
  const auto whole = newBuffer(0);
  const auto low = part(whole, {0, 512}), high = part(whole, {256, 512});
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), low.get(), high.get(), 0, 0, 256, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), low.get(), high.get(), 0, 0, 257, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), whole.get(), high.get(), 256, 0, 1, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
}

TEST_F(Buffers, RectCopyWithinABufferIsRefusedExactlyWhenBytesAreShared) {
  std::mt19937 random(1);
  const Bytes bytes = counting(1024);
  int refused = 0;
  constexpr int kRounds = 400;
  for (int round = 0; round < kRounds; ++round) {
    const Triple region{1 + random() % 4, 1 + random() % 3, 1 + random() % 3};
    const size_t rowPitch = region[0] + random() % 5;
    const auto place = [&] {
      return Rect{{random() % 8, random() % 4, random() % 2}, rowPitch, rowPitch * (region[1] + random() % 3)};
    };
    const Rect from = place(), to = place();
    std::set<size_t> touched;
    for (const Rect& rect : {from, to})
      for (const size_t offset : rect.offsets(region)) touched.insert(offset);
    const bool overlaps = touched.size() < 2 * region[0] * region[1] * region[2];
    refused += overlaps;

    const auto memory = bufferOf(bytes);
    ASSERT_EQ(copyRect(memory, from, memory, to, region), overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS) << round;
    ASSERT_EQ(contents(memory), overlaps ? bytes : copied(bytes, to, bytes, from, region)) << round;
  }
  EXPECT_GT(refused, kRounds / 10);
  EXPECT_LT(refused, kRounds * 9 / 10);
}

TEST_F(Buffers, LargeRectTransfersAreRightWhereverTheyAreCut) {
  const Triple region{1001, 103, 7};
  const Bytes source = counting(1 << 20), blank(source.size(), 255);
  const Rect gaps{{3, 2, 1}, 1010, 1010 * 110};
  for (const Rect& other : {Rect{{5, 0, 0}, 1001, 1001 * 103}, Rect{{}, 1001, 1001 * 104}, gaps}) {
    for (const Rect& own : {other, gaps}) {
      const auto memory = bufferOf(blank);
      check(clEnqueueWriteBufferRect(queue(), memory.get(), CL_FALSE, own.origin.data(), other.origin.data(),
                                     region.data(), own.rowPitch, own.slicePitch, other.rowPitch, other.slicePitch,
                                     source.data(), 0, nullptr, nullptr));
      ASSERT_TRUE(contents(memory) == copied(blank, own, source, other, region));
      Bytes back = blank;
      check(clEnqueueReadBufferRect(queue(), memory.get(), CL_TRUE, own.origin.data(), other.origin.data(),
                                    region.data(), own.rowPitch, own.slicePitch, other.rowPitch, other.slicePitch,
                                    back.data(), 0, nullptr, nullptr));
      ASSERT_TRUE(back == copied(blank, other, source, other, region));
    }
  }
}

TEST_F(Buffers, FillsWithEveryPatternSizeAndNothingBeyond) {
  const Bytes blank(1500 << 10, 255);
  for (size_t length = 1; length <= 128; length *= 2) {
    const size_t offset = 3 * length, size = blank.size() - 8 * length;
    const Bytes pattern = counting(length);
    const auto memory = bufferOf(blank);
    check(clEnqueueFillBuffer(queue(), memory.get(), pattern.data(), length, offset, size, 0, nullptr, nullptr));
    Bytes expected = blank;
    for (size_t i = 0; i < size; ++i) expected[offset + i] = pattern[i % length];
    ASSERT_TRUE(contents(memory) == expected) << length;
  }
  const auto memory = newBuffer(0);
  EXPECT_EQ(clEnqueueFillBuffer(queue(), memory.get(), blank.data(), 3, 0, 6, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueFillBuffer(queue(), memory.get(), blank.data(), 4, 2, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Buffers, DestructorsRunNewestFirstOnceNoCommandNeedsTheBuffer) {
  static std::vector<int> order;
  static std::mutex mutex;
  std::array tags{1, 2};
  auto memory = newBuffer(0);
  for (int& tag : tags)
    check(clSetMemObjectDestructorCallback(
        memory.get(),
        [](cl_mem, void* t) {
          const std::lock_guard lock(mutex);
          order.push_back(*static_cast<int*>(t));
        },
        &tag));
  const auto gate = userEvent();
  cl_event gateHandle = gate.get();
  check(clEnqueueFillBuffer(queue(), memory.get(), tags.data(), 4, 0, 4, 1, &gateHandle, nullptr));
  memory.reset();
  EXPECT_TRUE(order.empty());
  check(clSetUserEventStatus(gateHandle, CL_COMPLETE));
  {
    // The waiting thread may hold a lock that the callbacks need.
    const std::lock_guard lock(mutex);
    check(clFinish(queue()));
  }
  EXPECT_TRUE(eventually([] {
    const std::lock_guard lock(mutex);
    return order.size() == 2;
  }));
  EXPECT_EQ(std::exchange(order, {}), (std::vector{2, 1}));
}

TEST_F(Buffers, AReleasedArgumentIsRefusedEvenIfItsHandleIsReused) {
  const auto store = kernel(build("kernel void k(global int* out) { *out = 1; }"));
  for (int round = 0; round < 4; ++round) {
    cl_mem handle = newBuffer(0).release();
    check(clSetKernelArg(store.get(), 0, sizeof handle, &handle));
    check(clReleaseMemObject(handle));
    const auto successor = newBuffer(0);
    EXPECT_EQ(clEnqueueTask(queue(), store.get(), 0, nullptr, nullptr), CL_INVALID_KERNEL_ARGS);
  }
}

TEST_F(Buffers, NativeKernelsGetACopyOfTheirArgumentsWithPointers) {
  struct Arguments {
    uint8_t value;
    void* memory;
  };
  const auto memory = bufferOf(Bytes(4));
  cl_mem handle = memory.get();
  Arguments arguments{9, handle};
  const void* location = &arguments.memory;
  const auto store = [](void* block) {
    const auto& given = *static_cast<Arguments*>(block);
    static_cast<uint8_t*>(given.memory)[2] = given.value;
  };
  check(
      clEnqueueNativeKernel(queue(), store, &arguments, sizeof arguments, 1, &handle, &location, 0, nullptr, nullptr));
  arguments = {};
  EXPECT_EQ(contents(memory), (Bytes{0, 0, 9, 0}));
  EXPECT_EQ(clEnqueueNativeKernel(queue(), store, &arguments, 12, 1, &handle, &location, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(Buffers, BelongToOneContext) {
  const Session other;
  const auto memory = newBuffer(0);
  cl_mem handle = memory.get();
  EXPECT_EQ(clEnqueueMigrateMemObjects(queue(), 1, &handle, CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr, nullptr),
            CL_SUCCESS);
  EXPECT_EQ(clEnqueueMigrateMemObjects(other.queue(), 1, &handle, 0, 0, nullptr, nullptr), CL_INVALID_CONTEXT);
}

}  // namespace
}  // namespace weft::test
