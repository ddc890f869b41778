// No coordinate touches memory outside the image. Here that memory is unmapped, so a stray access ends the test.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <span>

#include "fixture.hpp"

namespace weft::test {
namespace {

const size_t kPageBytes = getpagesize();

// Address space in which only the pages that are opened can be touched.
class Reservation {
 public:
  explicit Reservation(size_t bytes)
      : bytes_(bytes), start_(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { munmap(start_, bytes_); }

  uint8_t* openPage(size_t offset) const {
    uint8_t* page = static_cast<uint8_t*>(start_) + offset;
    if (mprotect(page, kPageBytes, PROT_READ | PROT_WRITE) != 0) throw std::runtime_error("mprotect failed");
    return page;
  }

 private:
  size_t bytes_;
  void* start_;
};

constexpr const char* kProbe = R"(
kernel void k(read_only IMAGE image, write_only IMAGE target, sampler_t sampler, global const float4* floats,
              global const int4* ints, global uint4* out) {
  size_t i = get_global_id(0);
  out[i] = READ(image, sampler, AT(floats[i] * floats[i].w)) | READ(image, sampler, AT(ints[i])) |
           READ(image, AT(ints[i / 16] + (int4)(i % 16, 0, 0, 0)));
  WRITE(target, AT(ints[i]), COLOR((uint4)0));
})";

class Bounds : public ImageTest {
 protected:
  Bounds() {
    const float hostileFloats[] = {NAN,    -NAN,  INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, 3e9f,   -3e9f, 0x1p31f,
                                   -1e-9f, -0.0f, 0.5f,     1,         2,       4,        1e-42f, 7.99f, 0.99999994f};
    const int hostileInts[] = {INT32_MIN, INT32_MAX - 16, INT32_MAX / 4, 1 << 28, -(1 << 28), 65536, -1, 0, 0, 1, 2, 8};
    for (int i = 0; i < 2000; ++i) {
      floats_.push_back({pick(hostileFloats), pick(hostileFloats), pick(hostileFloats), 1});
      ints_.push_back({pick(hostileInts), pick(hostileInts), pick(hostileInts), 0});
    }
  }

  // All of the image is zero and all else is not, so a stray read within the page shows as well.
  void probe(const ReferenceImage& image, const Sampling& sampling, const std::string& options) {
    const Reservation space(size_t{1} << 34);
    uint8_t* page = space.openPage(size_t{1} << 33);
    for (const size_t offset : {size_t{0}, kPageBytes - image.bytes.size()}) {
      std::memset(page, 0x3c, kPageBytes);
      std::memset(page + offset, 0, image.bytes.size());
      const Bytes before(page, page + kPageBytes);
      const Owned<cl_mem> memory = create(image.format, descriptionOf(image), CL_MEM_USE_HOST_PTR, page + offset);
      std::vector<Bits> out(floats_.size());
      run(kernelFor(image, kProbe, options), {{out.size()}}, memory, memory, makeSampler(sampling), floats_, ints_,
          out);
      EXPECT_TRUE(std::ranges::equal(before, std::span(page, kPageBytes))) << describe(image);
      for (const Bits& bits : out) {
        const double red = fromBits(bits, Scalar::Float)[0];
        ASSERT_TRUE(red == 0 || std::isnan(red)) << describe(image) << " gave " << red;
      }
    }
  }

  std::vector<Float4> floats_;
  std::vector<Int4> ints_;
};

TEST_F(Bounds, HostileCoordinatesStayInside) {
  const Format bySize[] = {
      {CL_R, CL_UNORM_INT8}, {CL_R, CL_SNORM_INT16}, kRgba8, {CL_RG, CL_FLOAT}, {CL_RGBA, CL_FLOAT}};
  for (const cl_addressing_mode mode : kAddressingModes) {
    for (const cl_mem_object_type type : kSampledTypes) {
      const Size3 size{pick(std::array<size_t, 4>{1, 2, 8, 21}), 1 + below(3), 1 + below(3)};
      const bool normalized = mode == CL_ADDRESS_REPEAT || mode == CL_ADDRESS_MIRRORED_REPEAT || below(2) == 0;
      const cl_filter_mode filter = below(3) == 0 ? CL_FILTER_NEAREST : CL_FILTER_LINEAR;
      probe(randomImage(type, pick(bySize), size), {normalized, {mode, mode, mode}, filter},
            below(2) == 0 ? "-cl-fast-relaxed-math" : "");
    }
  }
}

TEST_F(Bounds, OffsetsPastTwoGibibytes) {
  constexpr size_t kRowPitch = size_t{1} << 20;
  constexpr size_t kRows = 2050;
  cl_ulong limit = 0;
  check(clGetDeviceInfo(device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof limit, &limit, nullptr));
  if (limit < kRowPitch * kRows) GTEST_SKIP() << "the device has too little memory";

  const Reservation space(kRowPitch * kRows);
  uint8_t* first = space.openPage(0);
  auto* above = reinterpret_cast<float*>(space.openPage(kRowPitch * (kRows - 2)));
  auto* last = reinterpret_cast<float*>(space.openPage(kRowPitch * (kRows - 1)));
  for (int x = 0; x < 32; ++x) above[x] = static_cast<float>(x);
  const Owned<cl_mem> image =
      create(kRedFloat, {CL_MEM_OBJECT_IMAGE2D, 32, kRows, 0, 0, kRowPitch}, CL_MEM_USE_HOST_PTR, first);

  run(R"(kernel void k(read_only image2d_t in, write_only image2d_t out) {
           int2 at = (int2)(get_global_id(0), 2048);
           write_imagef(out, at + (int2)(0, 1), 3 * read_imagef(in, at));
         })",
      {{32}}, image, image);
  std::vector<float> blended(32);
  run(R"(kernel void k(read_only image2d_t in, sampler_t linear, global float* out) {
           out[get_global_id(0)] = read_imagef(in, linear, (float2)(get_global_id(0) + 0.5f, 2049)).x;
         })",
      {{32}}, image, makeSampler({.filter = CL_FILTER_LINEAR}), blended);
  for (int x = 0; x < 32; ++x) {
    EXPECT_EQ(last[x], 3 * x);
    EXPECT_EQ(blended[x], 2 * x);
  }
}

}  // namespace
}  // namespace weft::test
