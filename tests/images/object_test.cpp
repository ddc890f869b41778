// Creating images and samplers, and asking about them.
#include <CL/cl_ext.h>

#include <bit>
#include <set>

#include "fixture.hpp"

namespace weft::test {
namespace {

template <class Result, class Query, class Handle>
Result ask(Query query, const Handle& object, cl_uint parameter) {
  Result result{};
  size_t size = 0;
  check(query(object.get(), parameter, sizeof result, &result, &size), "a query");
  EXPECT_EQ(size, sizeof result);
  return result;
}

class Objects : public ImageTest {
 protected:
  cl_int tryImage(cl_image_format format, cl_image_desc description, cl_mem_flags flags = 0,
                  void* host = nullptr) const {
    cl_int status = CL_SUCCESS;
    const Owned<cl_mem> image(clCreateImage(context(), flags, &format, &description, host, &status));
    EXPECT_EQ(image != nullptr, status == CL_SUCCESS);
    return status;
  }

  cl_int trySampler(const std::vector<cl_sampler_properties_weft>& properties) const {
    cl_int status = CL_SUCCESS;
    const Owned<cl_sampler> sampler(createSampler(properties, &status));
    return status;
  }

  static constexpr cl_image_format kFormat{CL_RGBA, CL_UNORM_INT8};
  static constexpr cl_image_desc kSmall{CL_MEM_OBJECT_IMAGE2D, 4, 4};
};

TEST_F(Objects, EveryListedFormatCanBeCreatedAndNoOther) {
  for (const cl_mem_object_type type : kSampledTypes) {
    std::set<std::pair<cl_uint, cl_uint>> listed;
    for (const Format& format : formats(type)) listed.emplace(format.order, format.type);
    EXPECT_EQ(listed.size(), type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? 128 : 126);
    for (cl_channel_order order = CL_R; order <= CL_ABGR; ++order)
      for (cl_channel_type channelType = CL_SNORM_INT8; channelType <= CL_UNORM_INT_101010_2; ++channelType)
        EXPECT_EQ(tryImage({order, channelType}, {type, 2, 2, 2, 2}) == CL_SUCCESS,
                  listed.contains({order, channelType}));
  }
}

TEST_F(Objects, BadFormatsAreRefused) {
  EXPECT_EQ(tryImage({0, CL_FLOAT}, kSmall), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(tryImage({CL_R, 0}, kSmall), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(tryImage({CL_RGB, CL_UNORM_INT8}, kSmall), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(tryImage({CL_RGBA, CL_UNORM_SHORT_565}, kSmall), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(tryImage({CL_sRGBA, CL_FLOAT}, kSmall), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(tryImage({CL_RGB, CL_UNORM_INT_101010_2}, kSmall), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(tryImage({CL_Rx, CL_FLOAT}, kSmall), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(tryImage({CL_DEPTH, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE3D, 2, 2, 2}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
}

TEST_F(Objects, BadDescriptionsAreRefused) {
  Bytes host(256);
  const auto overHost = [&](cl_image_desc description) {
    return tryImage(kFormat, description, CL_MEM_USE_HOST_PTR, host.data());
  };
  EXPECT_EQ(tryImage(kFormat, {CL_MEM_OBJECT_BUFFER, 4, 4}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(tryImage(kFormat, {CL_MEM_OBJECT_IMAGE2D, 4, 0}), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(tryImage(kFormat, {CL_MEM_OBJECT_IMAGE2D, SIZE_MAX, 4}), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(tryImage({CL_RGBA, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D_ARRAY, 16384, 16384, 0, 2048}),
            CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_EQ(tryImage(kFormat, {CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 16}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(tryImage(kFormat, {CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 0, 0, 4}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(tryImage(kFormat, {CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 0, 0, 0, 2}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(overHost({CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 12}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(overHost({CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 18}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(overHost({CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, size_t{1} << 62}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(overHost({CL_MEM_OBJECT_IMAGE3D, 4, 4, 2, 0, 16, 72}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(overHost({CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 0, 0, 2}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(tryImage(kFormat, kSmall, CL_MEM_USE_HOST_PTR), CL_INVALID_HOST_PTR);
  EXPECT_EQ(tryImage(kFormat, kSmall, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY), CL_INVALID_VALUE);
}

TEST_F(Objects, ImagesOverBuffersObeyTheBuffer) {
  const Owned<cl_mem> storage(clCreateBuffer(context(), CL_MEM_READ_ONLY, 64, nullptr, nullptr));
  const auto over = [&](cl_image_desc description) {
    description.buffer = storage.get();
    return description;
  };
  EXPECT_EQ(tryImage(kFormat, {CL_MEM_OBJECT_IMAGE1D_BUFFER, 16}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(tryImage(kFormat, over({CL_MEM_OBJECT_IMAGE1D_BUFFER, 17})), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(tryImage(kFormat, over({CL_MEM_OBJECT_IMAGE3D, 2, 2, 5})), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(tryImage(kFormat, over({CL_MEM_OBJECT_IMAGE3D, 2, 2, 2, 0, 9})), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(tryImage(kFormat, over({CL_MEM_OBJECT_IMAGE3D, 2, 2, 2, 0, 8, 17})), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(tryImage(kFormat, over({CL_MEM_OBJECT_IMAGE3D, 2, 2, 2, 0, 8, 20})), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(tryImage(kFormat, over(kSmall), CL_MEM_WRITE_ONLY), CL_INVALID_VALUE);

  const Owned<cl_mem> image = create(kRgba8, over({CL_MEM_OBJECT_IMAGE1D_BUFFER, 16}));
  EXPECT_EQ(ask<cl_mem>(clGetImageInfo, image, CL_IMAGE_BUFFER), storage.get());
  EXPECT_EQ(ask<cl_mem_flags>(clGetMemObjectInfo, image, CL_MEM_FLAGS), CL_MEM_READ_ONLY);
}

TEST_F(Objects, ImagesOverImagesChangeOnlyTheOrder) {
  Bytes host(128);
  const Owned<cl_mem> parent =
      create(kRgba8, {CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 32}, CL_MEM_USE_HOST_PTR, host.data());
  const Owned<cl_mem> volume = create(kRgba8, {CL_MEM_OBJECT_IMAGE3D, 4, 4, 1});
  const auto over = [](const Owned<cl_mem>& image, cl_image_desc description) {
    description.mem_object = image.get();
    return description;
  };
  const cl_image_format srgb{CL_sRGBA, CL_UNORM_INT8};
  EXPECT_EQ(tryImage(srgb, over(parent, {CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 32})), CL_SUCCESS);
  EXPECT_EQ(tryImage(srgb, over(parent, {CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 16})), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(tryImage(srgb, over(parent, {CL_MEM_OBJECT_IMAGE2D, 4, 3})), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(tryImage({CL_sBGRA, CL_UNORM_INT8}, over(parent, kSmall)), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(tryImage(srgb, over(volume, kSmall)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(tryImage(srgb, over(parent, {CL_MEM_OBJECT_IMAGE3D, 4, 4, 1})), CL_INVALID_IMAGE_DESCRIPTOR);
  const Owned<cl_mem> red = create(kRedFloat, kSmall);
  EXPECT_EQ(tryImage({CL_DEPTH, CL_FLOAT}, over(red, kSmall)), CL_SUCCESS);
  EXPECT_EQ(tryImage({CL_DEPTH, CL_UNORM_INT16}, over(red, kSmall)), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);

  const Owned<cl_mem> view = create({CL_sRGBA, CL_UNORM_INT8}, over(parent, kSmall));
  EXPECT_EQ(ask<size_t>(clGetImageInfo, view, CL_IMAGE_ROW_PITCH), 32);
  EXPECT_EQ(ask<cl_mem>(clGetImageInfo, view, CL_IMAGE_BUFFER), nullptr);
  EXPECT_EQ(ask<cl_mem>(clGetMemObjectInfo, view, CL_MEM_ASSOCIATED_MEMOBJECT), parent.get());
  run("kernel void k(write_only image2d_t image) { write_imagef(image, (int2)(1, 2), 0.2f); }", {{1}}, view);
  EXPECT_EQ(Bytes(&host[68], &host[72]), (Bytes{124, 124, 124, 51}));
}

TEST_F(Objects, ImagesKeepAnEmptyListOfPropertiesAndTakeNoOther) {
  const cl_mem_properties properties[] = {0x1234, 1, 0};
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(clCreateImageWithProperties(context(), properties, 0, &kFormat, &kSmall, nullptr, &status), nullptr);
  EXPECT_EQ(status, CL_INVALID_PROPERTY);
  const Owned<cl_mem> image(
      clCreateImageWithProperties(context(), &properties[2], 0, &kFormat, &kSmall, nullptr, nullptr));
  EXPECT_EQ(ask<cl_mem_properties>(clGetMemObjectInfo, image, CL_MEM_PROPERTIES), 0);
}

TEST_F(Objects, RequirementsAreKnownInAdvance) {
  cl_platform_id platform = nullptr;
  check(clGetDeviceInfo(device(), CL_DEVICE_PLATFORM, sizeof platform, &platform, nullptr));
  const auto getRequirement = reinterpret_cast<clGetImageRequirementsInfoEXT_fn>(
      clGetExtensionFunctionAddressForPlatform(platform, "clGetImageRequirementsInfoEXT"));
  // The answer, or the error.
  const auto need = [&](cl_uint parameter, const cl_image_format* format, std::optional<cl_image_desc> description) {
    int64_t value = 0;
    const cl_int status =
        getRequirement(context(), nullptr, CL_MEM_KERNEL_READ_AND_WRITE, format, description ? &*description : nullptr,
                       parameter, sizeof value, &value, nullptr);
    return status == CL_SUCCESS ? value : status;
  };
  const cl_image_desc padded{CL_MEM_OBJECT_IMAGE2D_ARRAY, 3, 2, 0, 5, 16, 48};
  const cl_image_desc empty{CL_MEM_OBJECT_IMAGE1D};
  const cl_image_format invalid{CL_RGB, CL_FLOAT};
  EXPECT_EQ(need(CL_IMAGE_REQUIREMENTS_SIZE_EXT, &kFormat, padded), 240);
  EXPECT_EQ(need(CL_IMAGE_REQUIREMENTS_SIZE_EXT, nullptr, padded), CL_INVALID_VALUE);
  EXPECT_EQ(need(CL_IMAGE_REQUIREMENTS_BASE_ADDRESS_ALIGNMENT_EXT, nullptr, padded), 1);
  EXPECT_EQ(need(CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT, &kFormat, {}), 4);
  EXPECT_EQ(need(CL_IMAGE_REQUIREMENTS_SLICE_PITCH_ALIGNMENT_EXT, nullptr, {}), 16);
  EXPECT_EQ(need(CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT, &kFormat, empty), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(need(CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT, nullptr, empty), 16384);
  EXPECT_EQ(need(CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT, nullptr, {}), 2048);
  EXPECT_EQ(need(CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT, &invalid, {}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(need(CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT, &kFormat, padded), 16384);
  EXPECT_EQ(need(CL_IMAGE_REQUIREMENTS_MAX_DEPTH_EXT, &kFormat, padded), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(need(CL_IMAGE_REQUIREMENTS_MAX_ARRAY_SIZE_EXT, &kFormat, padded), 2048);
}

TEST_F(Objects, ImageQueriesAreZeroAlongMissingAxes) {
  const auto sizes = [&](const Owned<cl_mem>& image) {
    std::vector<size_t> values;
    for (const cl_image_info name : {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE,
                                     CL_IMAGE_ELEMENT_SIZE, CL_IMAGE_ROW_PITCH, CL_IMAGE_SLICE_PITCH})
      values.push_back(ask<size_t>(clGetImageInfo, image, name));
    return values;
  };
  using Sizes = std::vector<size_t>;
  EXPECT_EQ(sizes(create(kRgba8, {CL_MEM_OBJECT_IMAGE1D, 7, 5, 3, 2})), (Sizes{7, 0, 0, 0, 4, 28, 0}));
  EXPECT_EQ(sizes(create(kRgba8, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 7, 5, 3, 2})), (Sizes{7, 0, 0, 2, 4, 28, 28}));
  EXPECT_EQ(sizes(create(kRgba8, {CL_MEM_OBJECT_IMAGE2D_ARRAY, 7, 5, 3, 2})), (Sizes{7, 5, 0, 2, 4, 28, 140}));
  EXPECT_EQ(sizes(Owned<cl_mem>(clCreateImage2D(context(), 0, &kFormat, 7, 5, 0, nullptr, nullptr))),
            (Sizes{7, 5, 0, 0, 4, 28, 0}));
  EXPECT_EQ(sizes(Owned<cl_mem>(clCreateImage3D(context(), 0, &kFormat, 7, 5, 3, 0, 0, nullptr, nullptr))),
            (Sizes{7, 5, 3, 0, 4, 28, 140}));

  cl_int status = CL_SUCCESS;
  EXPECT_EQ(clCreateImage2D(context(), 0, &kFormat, 0, 5, 0, nullptr, &status), nullptr);
  EXPECT_EQ(status, CL_INVALID_IMAGE_SIZE);
}

TEST_F(Objects, SamplersAnswerTheirQueries) {
  const Owned<cl_sampler> standard(clCreateSampler(context(), CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, nullptr));
  EXPECT_EQ(ask<cl_uint>(clGetSamplerInfo, standard, CL_SAMPLER_REFERENCE_COUNT), 1);
  EXPECT_EQ(ask<cl_context>(clGetSamplerInfo, standard, CL_SAMPLER_CONTEXT), context());
  EXPECT_EQ(ask<cl_bool>(clGetSamplerInfo, standard, CL_SAMPLER_NORMALIZED_COORDS), CL_TRUE);
  EXPECT_EQ(ask<cl_uint>(clGetSamplerInfo, standard, CL_SAMPLER_ADDRESSING_MODE), CL_ADDRESS_REPEAT);
  EXPECT_EQ(ask<cl_uint>(clGetSamplerInfo, standard, CL_SAMPLER_FILTER_MODE), CL_FILTER_LINEAR);
  size_t colorBytes = 1;
  check(clGetSamplerInfo(standard.get(), CL_SAMPLER_BORDER_COLOR_WEFT, 0, nullptr, &colorBytes));
  EXPECT_EQ(colorBytes, 0);

  const Owned<cl_sampler> extended =
      makeSampler({true, {CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT, CL_ADDRESS_NONE}, CL_FILTER_NEAREST, {{1, 2, 3, 4}}});
  EXPECT_EQ(ask<cl_uint>(clGetSamplerInfo, extended, CL_SAMPLER_ADDRESSING_MODE_X_WEFT), CL_ADDRESS_CLAMP);
  EXPECT_EQ(ask<cl_uint>(clGetSamplerInfo, extended, CL_SAMPLER_ADDRESSING_MODE_Y_WEFT), CL_ADDRESS_REPEAT);
  EXPECT_EQ(ask<cl_uint>(clGetSamplerInfo, extended, CL_SAMPLER_ADDRESSING_MODE_Z_WEFT), CL_ADDRESS_NONE);
  EXPECT_EQ(ask<Float4>(clGetSamplerInfo, extended, CL_SAMPLER_BORDER_COLOR_WEFT), (Float4{1, 2, 3, 4}));
}

TEST_F(Objects, BadSamplersAreRefused) {
  const auto tryStandard = [&](cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) {
    cl_int status = CL_SUCCESS;
    const Owned<cl_sampler> sampler(clCreateSampler(context(), normalized, addressing, filter, &status));
    return status;
  };
  EXPECT_EQ(tryStandard(CL_TRUE, 0, CL_FILTER_NEAREST), CL_INVALID_VALUE);
  EXPECT_EQ(tryStandard(CL_TRUE, CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP), CL_INVALID_VALUE);
  EXPECT_EQ(tryStandard(CL_FALSE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST), CL_INVALID_VALUE);

  EXPECT_EQ(trySampler({}), CL_SUCCESS);
  EXPECT_EQ(trySampler({CL_SAMPLER_CONTEXT, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(trySampler({CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR}),
            CL_INVALID_VALUE);
  EXPECT_EQ(trySampler({CL_SAMPLER_BORDER_COLOR_WEFT, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(trySampler({CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, CL_SAMPLER_ADDRESSING_MODE_Z_WEFT, CL_ADDRESS_REPEAT}),
            CL_INVALID_VALUE);
  EXPECT_EQ(trySampler(
                {CL_SAMPLER_LOD_MIN, std::bit_cast<uint32_t>(2.0f), CL_SAMPLER_LOD_MAX, std::bit_cast<uint32_t>(1.0f)}),
            CL_INVALID_VALUE);
}

}  // namespace
}  // namespace weft::test
