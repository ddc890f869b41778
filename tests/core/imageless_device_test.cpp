// The CPU device always has images, so the refusals for a device without them need another.
#include <gtest/gtest.h>

#include "core/dispatch_table.hpp"
#include "core/platform.hpp"
#include "core/transfer.hpp"

namespace weft {
namespace {

class ImagelessDevice final : public Device {
 public:
  ImagelessDevice() : Device(1, {}) {}

  const DeviceTraits& traits() const override { return traits_; }
  Compiler& compiler() override { refuse(); }
  Executor& executor() override { refuse(); }
  Ref<Device> makeSubDevice(unsigned, std::vector<cl_device_partition_property>) override { refuse(); }
  std::unique_ptr<Command> makeCopy(Strided, Strided, const Size3&) override { refuse(); }
  std::unique_ptr<Command> makeFill(Strided, const Size3&, std::span<const std::byte>) override { refuse(); }

 private:
  [[noreturn]] static void refuse() { fail(CL_OUT_OF_RESOURCES, "this device runs nothing"); }

  DeviceTraits traits_{.maxAllocationBytes = 1 << 20};
};

TEST(ImagelessDevice, RefusesSamplersAndImages) {
  cl_platform_id platform = nullptr;
  ASSERT_EQ(clIcdGetPlatformIDsKHR(1, &platform, nullptr), CL_SUCCESS);
  const cl_icd_dispatch& api = *platform->dispatch;
  cl_device_id device = Platform::instance().device().handle();
  cl_bool hasImages = CL_TRUE;
  EXPECT_EQ(api.clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof hasImages, &hasImages, nullptr), CL_SUCCESS);
  EXPECT_EQ(hasImages, CL_FALSE);

  cl_context context = api.clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  const auto statusOf = [&](auto create, auto... arguments) {
    cl_int status = CL_SUCCESS;
    EXPECT_EQ(create(context, arguments..., &status), nullptr);
    return status;
  };
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, 4, 4};
  EXPECT_EQ(statusOf(api.clCreateSampler, CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST), CL_INVALID_OPERATION);
  EXPECT_EQ(statusOf(api.clCreateImage, 0, &format, &description, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(statusOf(api.clCreateImage2D, 0, &format, 4, 4, 0, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(statusOf(api.clCreateImage3D, 0, &format, 4, 4, 4, 0, 0, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(api.clReleaseContext(context), CL_SUCCESS);
}

}  // namespace

Platform& Platform::instance() {
  static Platform platform(makeRef<ImagelessDevice>());
  return platform;
}

}  // namespace weft
