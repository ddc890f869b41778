// write_image* and clEnqueueFillImage, which convert colours by the same rules.
#include <cfenv>
#include <cmath>

#include "fixture.hpp"

namespace weft::test {
namespace {

constexpr const char* kWriteAll = R"(
kernel void k(write_only IMAGE image, int4 start, global const uint4* colors) {
  int4 id = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
  WRITE(image, AT(start + id), COLOR(colors[(id.z * get_global_size(1) + id.y) * get_global_size(0) + id.x]));
})";

class Write : public ImageTest {
 protected:
  // Often a value that tells one way of rounding or saturating from another.
  Color testingColor(const Format& format) {
    Color color = randomColor(format.scalar());
    if (format.scalar() != Scalar::Float) return color;
    const bool keepsNan = format.type == CL_FLOAT || format.type == CL_HALF_FLOAT;
    const float top = pick(std::array{31.0f, 63.0f, 127.0f, 255.0f, 1023.0f, 32767.0f, 65535.0f});
    color[below(4)] = (static_cast<float>(below(40)) - 9.5f) / top;
    color[below(4)] = pick(std::array{0.0f, -0.0f, 1.0f, -1.0f, 3e-8f, 65520.0f, -1e30f, INFINITY, keepsNan ? 0 : NAN});
    // Weft's sRGB curve may round the other way near a tie. srgb_test.cpp measures how near.
    for (size_t i = 0; i < 3 && format.isSrgb(); ++i)
      if (std::fabs(std::fmod(255 * srgbFromLinear(color[i]), 1) - 0.5) < 0.02) color[i] = 0.25;
    return color;
  }

  // The range runs past the image on most sides.
  void expectWrites(cl_mem_object_type type, const Format& format) {
    ReferenceImage image = randomImage(type, format, {37, 2, 2});
    const Owned<cl_mem> memory = upload(image);

    const Int4 start{below(2) ? -3 : 2, image.axes() > 1 ? -1 : 0, image.axes() > 2 ? -1 : 0};
    const Size3 range{44, image.axes() > 1 ? 4u : 1u, image.axes() > 2 ? 4u : 1u};
    std::vector<Bits> colors;
    for (int i = 0; i < static_cast<int>(range[0] * range[1] * range[2]); ++i) {
      const Color color = testingColor(format);
      colors.push_back(toBits(color, format.scalar()));
      const Int3 at{start[0] + i % 44, start[1] + i / 44 % 4, start[2] + i / 44 / 4};
      if (image.contains(at)) std::ranges::copy(format.encode(color), &image.bytes[image.offsetOf(at)]);
    }
    run(kernelFor(image, kWriteAll), {{range.begin(), range.end()}}, memory, start, colors);
    ASSERT_EQ(download(memory, image), image.bytes) << describe(image);
  }

  void fill(const Owned<cl_mem>& memory, const Format& format, const Color& color, Size3 origin, Size3 region) {
    const Bits bits = toBits(color, format.scalar());
    check(clEnqueueFillImage(queue(), memory.get(), &bits, origin.data(), region.data(), 0, nullptr, nullptr));
  }
};

TEST_F(Write, ConvertsEveryFormatAndDropsWhatFallsOutside) {
  for (const Format& format : formats(CL_MEM_OBJECT_IMAGE2D)) {
    auto type = below(6) == 0 ? CL_MEM_OBJECT_IMAGE1D_BUFFER : pick(kSampledTypes);
    if (format.order == CL_DEPTH) type = kSampledTypes[2 + below(2)];
    expectWrites(type, format);
  }
}

// Past its limit of variants, a kernel reads the format at run time.
TEST_F(Write, OneKernelServesAnyNumberOfFormats) {
  for (const Format& format : formats(CL_MEM_OBJECT_IMAGE1D))
    if (format.scalar() == Scalar::Float) expectWrites(CL_MEM_OBJECT_IMAGE2D, format);
}

TEST_F(Write, FillConvertsEveryFormat) {
  for (const Format& format : formats(CL_MEM_OBJECT_IMAGE2D)) {
    ReferenceImage image = randomImage(CL_MEM_OBJECT_IMAGE2D, format, {5, 40, 1});
    const Owned<cl_mem> memory = upload(image);
    for (int y = 0; y < 40; ++y) {
      const Color color = testingColor(format);
      fill(memory, format, color, {1, static_cast<size_t>(y), 0}, {3, 1, 1});
      for (int x = 1; x < 4; ++x) std::ranges::copy(format.encode(color), &image.bytes[image.offsetOf({x, y, 0})]);
    }
    ASSERT_EQ(download(memory, image), image.bytes) << describe(image);
  }
}

TEST_F(Write, FillIgnoresAndKeepsTheHostsRoundingMode) {
  const ReferenceImage image = randomImage(CL_MEM_OBJECT_IMAGE1D, kRgba8, {1, 1, 1});
  const Owned<cl_mem> memory = upload(image);
  const Float4 color{0.3f, 0.5f, 0.401f, 0.999f};
  std::fesetround(FE_UPWARD);
  clEnqueueFillImage(queue(), memory.get(), &color, Size3{}.data(), image.size.data(), 0, nullptr, nullptr);
  const int modeAfter = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(modeAfter, FE_UPWARD);
  EXPECT_EQ(download(memory, image), (Bytes{76, 128, 102, 255}));
}

}  // namespace
}  // namespace weft::test
