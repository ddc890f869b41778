// The accuracy of the two sRGB curves. The other files cover their place in reads, writes and fills.
#include <cmath>

#include "fixture.hpp"

namespace weft::test {
namespace {

class Srgb : public ImageTest {
 protected:
  static constexpr Format kFormat{CL_sBGRA, CL_UNORM_INT8};
};

TEST_F(Srgb, EveryCodeIsNearItsValueAndIsWrittenBackAsItself) {
  ReferenceImage image = randomImage(CL_MEM_OBJECT_IMAGE1D, kFormat, {256});
  for (size_t i = 0; i < image.bytes.size(); ++i) image.bytes[i] = i / 4;
  const Owned<cl_mem> copy = create(kFormat, descriptionOf(image));
  std::vector<Float4> colors(256);
  run(R"(kernel void k(read_only image1d_t from, write_only image1d_t to, global float4* colors) {
           int x = get_global_id(0);
           write_imagef(to, x, colors[x] = read_imagef(from, x));
         })",
      {{256}}, upload(image), copy, colors);
  for (int code = 0; code < 256; ++code) {
    const double exact = linearFromSrgb(code / 255.0);
    for (size_t i = 0; i < 3; ++i) ASSERT_NEAR(colors[code][i], exact, kSrgbError * exact) << code;
    ASSERT_EQ(colors[code][3], code / 255.0f);
  }
  EXPECT_EQ(colors.back(), (Float4{1, 1, 1, 1}));
  EXPECT_EQ(download(copy, image), image.bytes);
}

TEST_F(Srgb, WritesAreWithinAFiftiethOfACodeOfTheNearest) {
  const ReferenceImage image = randomImage(CL_MEM_OBJECT_IMAGE1D, kFormat, {16384});
  std::vector<float> values(image.size[0]);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(linearFromSrgb(i / 16383.0));
  const Owned<cl_mem> memory = upload(image);
  run(R"(kernel void k(write_only image1d_t image, global const float* values) {
           write_imagef(image, (int)get_global_id(0), values[get_global_id(0)]);
         })",
      {{values.size()}}, memory, values);
  const Bytes codes = download(memory, image);
  for (size_t i = 0; i < codes.size(); ++i)
    ASSERT_NEAR(codes[i], 255 * (i % 4 == 3 ? values[i / 4] : srgbFromLinear(values[i / 4])), 0.52) << values[i / 4];
}

}  // namespace
}  // namespace weft::test
