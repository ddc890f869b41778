// What WEFT_OPENCL=1.2 leaves of images. CMakeLists.txt runs these under that setting, and they skip without it.
#include <cstdlib>

#include "fixture.hpp"

namespace weft::test {
namespace {

class StrictImages : public ImageTest {
 protected:
  void SetUp() override {
    if (!std::getenv("WEFT_OPENCL")) GTEST_SKIP() << "needs WEFT_OPENCL=1.2";
  }

  cl_int tryImage(cl_image_format format, cl_image_desc description, cl_mem parent = nullptr) const {
    description.buffer = parent;
    cl_int status = CL_SUCCESS;
    const Owned<cl_mem> image(clCreateImage(context(), 0, &format, &description, nullptr, &status));
    return status;
  }

  static constexpr cl_image_desc kSmall{CL_MEM_OBJECT_IMAGE2D, 2, 2};
};

TEST_F(StrictImages, HaveNoLaterFormats) {
  EXPECT_EQ(formats(CL_MEM_OBJECT_IMAGE2D).size(), 113);
  EXPECT_EQ(formats(CL_MEM_OBJECT_IMAGE3D).size(), 111);
  for (const cl_image_format format : std::vector<cl_image_format>{
           {CL_sRGBA, CL_UNORM_INT8}, {CL_sBGRA, CL_UNORM_INT8}, {CL_ABGR, CL_FLOAT}, {CL_RGBA, CL_UNORM_INT_101010_2}})
    EXPECT_EQ(tryImage(format, kSmall), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  cl_uint count = 0;
  EXPECT_EQ(
      clGetSupportedImageFormats(context(), CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &count),
      CL_INVALID_VALUE);
}

TEST_F(StrictImages, HaveNoLaterViewsAndKeepTheirErrors) {
  const Owned<cl_mem> storage = buffer(Bytes(64).data(), 64);
  const Owned<cl_mem> red = create(kRedFloat, kSmall);
  EXPECT_EQ(tryImage({CL_R, CL_FLOAT}, kSmall, storage.get()), CL_SUCCESS);
  EXPECT_EQ(tryImage({CL_R, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE3D, 2, 2, 2}, storage.get()), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(tryImage({CL_DEPTH, CL_FLOAT}, kSmall, red.get()), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(tryImage({CL_R, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 9}, storage.get()),
            CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(tryImage({CL_R, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 2, 0}), CL_INVALID_IMAGE_DESCRIPTOR);
}

}  // namespace
}  // namespace weft::test
