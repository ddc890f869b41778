// Platforms, devices, contexts, and the dispatch table.
#include <CL/cl_icd.h>

#include <array>

#include "api/api_fixture.hpp"

namespace weft::test {
namespace {

using Partition = std::vector<cl_device_partition_property>;

class Platform : public ApiTest {
 protected:
  std::string deviceText(cl_device_info parameter) const {
    return listOf<char>(clGetDeviceInfo, device(), parameter).data();
  }

  const cl_icd_dispatch& table() const { return **reinterpret_cast<const cl_icd_dispatch* const*>(device()); }

  static std::vector<cl_device_id> split(cl_device_id parent, const Partition& properties) {
    cl_uint count = 0;
    check(clCreateSubDevices(parent, properties.data(), 0, nullptr, &count));
    std::vector<cl_device_id> parts(count);
    check(clCreateSubDevices(parent, properties.data(), count, parts.data(), nullptr));
    return parts;
  }
};

TEST_F(Platform, IsOpenCl31) {
  EXPECT_STREQ(listOf<char>(clGetPlatformInfo, platform(), CL_PLATFORM_NAME).data(), "Weft");
  EXPECT_TRUE(deviceText(CL_DEVICE_VERSION).starts_with("OpenCL 3.1 "));
  EXPECT_TRUE(deviceText(CL_DEVICE_OPENCL_C_VERSION).starts_with("OpenCL C 1.2 "));
  EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_NUMERIC_VERSION), CL_MAKE_VERSION(3, 1, 0));
  EXPECT_EQ(listOf<cl_name_version>(clGetDeviceInfo, device(), CL_DEVICE_OPENCL_C_ALL_VERSIONS).back().version,
            CL_MAKE_VERSION(3, 1, 0));
  EXPECT_EQ(deviceText(CL_DEVICE_IL_VERSION), "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4");
}

TEST_F(Platform, AnswersEveryDeviceQueryOf30) {
  size_t size = 0;
  for (cl_device_info parameter = CL_DEVICE_TYPE; parameter <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED; ++parameter)
    EXPECT_EQ(clGetDeviceInfo(device(), parameter, 0, nullptr, &size), CL_SUCCESS) << std::hex << parameter;
}

TEST_F(Platform, RefusesAnAnswerThatDoesNotFit) {
  std::array<char, 5> name{"????"};
  EXPECT_EQ(clGetPlatformInfo(platform(), CL_PLATFORM_NAME, 4, name.data(), nullptr), CL_INVALID_VALUE);
  EXPECT_STREQ(name.data(), "????");
}

TEST_F(Platform, ListsTheSameExtensionsWithAndWithoutVersions) {
  std::string names;
  for (const auto& extension :
       listOf<cl_name_version_khr>(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS_WITH_VERSION_KHR))
    names += extension.name + std::string(" ");
  EXPECT_EQ(names, deviceText(CL_DEVICE_EXTENSIONS) + " ");
}

TEST_F(Platform, FindsDevicesByType) {
  cl_uint count = 7;
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(count, 0u);
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_DEFAULT, 0, nullptr, &count), CL_SUCCESS);
  EXPECT_EQ(count, 1u);
  EXPECT_EQ(clGetDeviceIDs(platform(), 1 << 20, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Platform, LeavesNoDispatchSlotNull) {
  const auto* slots = reinterpret_cast<void* const*>(&table());
  for (size_t slot = 0; slot < sizeof(cl_icd_dispatch) / sizeof(void*); ++slot) EXPECT_NE(slots[slot], nullptr) << slot;
}

TEST_F(Platform, ServesALoaderThatDispatchesByItself) {
  const auto find = reinterpret_cast<void* (*)(cl_platform_id, const char*)>(
      clGetExtensionFunctionAddressForPlatform(platform(), "clIcdGetFunctionAddressForPlatformKHR"));
  const auto setData = reinterpret_cast<cl_int (*)(cl_platform_id, void*)>(
      clGetExtensionFunctionAddressForPlatform(platform(), "clIcdSetPlatformDispatchDataKHR"));
  EXPECT_EQ(reinterpret_cast<intptr_t>(table().clGetPlatformIDs), 0x4F50454E434C3331);
  EXPECT_EQ(reinterpret_cast<intptr_t>(table().clUnloadCompiler), 0x4F50454E434C3331);
  EXPECT_EQ(clUnloadCompiler(), CL_SUCCESS);
  EXPECT_EQ(find(platform(), "clGetPlatformInfo"), table().clGetPlatformInfo);
  EXPECT_EQ(find(platform(), "clCreateImage"), table().clCreateImage);
  EXPECT_EQ(find(platform(), "clSetContextDestructorCallback"), table().clSetContextDestructorCallback);
  for (const char* none : {"clUnloadCompiler", "clCreate", ""}) EXPECT_EQ(find(platform(), none), nullptr) << none;

  // The test's own loader may be one that uses the data, so it must stay a table of entry points.
  const auto dataOf = [](const void* handle) { return static_cast<void* const*>(handle)[1]; };
  void* original = dataOf(platform());
  cl_icd_dispatch own = table();
  check(setData(platform(), &own));
  EXPECT_EQ(dataOf(platform()), &own);
  EXPECT_EQ(dataOf(device()), &own);
  EXPECT_EQ(dataOf(userEvent().get()), &own);
  check(setData(platform(), original));
}

TEST_F(Platform, HasTheSlotOfOpenCl31) {
  using SuggestLocalSize = cl_int (*)(cl_command_queue, cl_kernel, cl_uint, const size_t*, const size_t*, size_t*);
  const size_t slot = offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void*) + 1;
  const SuggestLocalSize suggest = reinterpret_cast<const SuggestLocalSize*>(&table())[slot];
  size_t size = 64;
  EXPECT_EQ(suggest(queue(), nullptr, 1, nullptr, &size, &size), CL_INVALID_KERNEL);
}

TEST_F(Platform, RefusesWhatItLacksAndTellsTheContextWhy) {
  std::string heard;
  const auto listen = [](const char* message, const void*, size_t, void* out) {
    *static_cast<std::string*>(out) = message;
  };
  cl_device_id only = device();
  const auto owner = create(clCreateContext, nullptr, 1, &only, listen, &heard);

  EXPECT_EQ(refusalOf(clCreatePipe, owner.get(), 0, 4, 4, nullptr), CL_INVALID_OPERATION);
  EXPECT_TRUE(heard.starts_with("clCreatePipe: CL_INVALID_OPERATION: ")) << heard;
  EXPECT_EQ(refusalOf(clCreateFromGLBuffer, owner.get(), 0, 1), CL_INVALID_OPERATION);
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(context(), device(), queue()), CL_INVALID_OPERATION);

  EXPECT_EQ(refusalOf(clCreateBuffer, owner.get(), 0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_TRUE(heard.starts_with("clCreateBuffer: CL_INVALID_BUFFER_SIZE: a buffer cannot have 0 bytes")) << heard;
}

TEST_F(Platform, RefusesAHandleOfAnotherKind) {
  EXPECT_EQ(clRetainMemObject(reinterpret_cast<cl_mem>(queue())), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(context())), CL_INVALID_COMMAND_QUEUE);
}

TEST_F(Platform, ContextKeepsItsPropertiesAndDropsRepeatedDevices) {
  using Properties = std::vector<cl_context_properties>;
  const auto weft = reinterpret_cast<cl_context_properties>(platform());
  const Properties properties{CL_CONTEXT_PLATFORM, weft, CL_CONTEXT_INTEROP_USER_SYNC, CL_TRUE, 0};
  const std::array twice{device(), device()};
  const auto made = create(clCreateContext, properties.data(), 2, twice.data(), nullptr, nullptr);
  EXPECT_EQ(listOf<cl_context_properties>(clGetContextInfo, made.get(), CL_CONTEXT_PROPERTIES), properties);
  EXPECT_EQ(info<cl_uint>(clGetContextInfo, made.get(), CL_CONTEXT_NUM_DEVICES), 1u);

  for (const Properties& bad : {Properties{CL_CONTEXT_PLATFORM, weft, CL_CONTEXT_PLATFORM, weft, 0},
                                Properties{CL_CONTEXT_INTEROP_USER_SYNC, 2, 0}, Properties{0x7777, 1, 0}})
    EXPECT_EQ(refusalOf(clCreateContext, bad.data(), 1, twice.data(), nullptr, nullptr), CL_INVALID_PROPERTY);
}

TEST_F(Platform, ContextOutlivesItsLastReleaseWhileABufferNeedsIt) {
  cl_device_id only = device();
  cl_context owner = create(clCreateContext, nullptr, 1, &only, nullptr, nullptr).release();
  const auto memory = create(clCreateBuffer, owner, 0, 16, nullptr);
  EXPECT_EQ(clReleaseContext(owner), CL_SUCCESS);
  EXPECT_EQ(clReleaseContext(owner), CL_INVALID_CONTEXT);
  EXPECT_EQ(clRetainContext(info<cl_context>(clGetMemObjectInfo, memory.get(), CL_MEM_CONTEXT)), CL_SUCCESS);
  EXPECT_EQ(info<cl_uint>(clGetContextInfo, owner, CL_CONTEXT_REFERENCE_COUNT), 1u);
  EXPECT_EQ(clReleaseContext(owner), CL_SUCCESS);
}

TEST_F(Platform, CreatesQueuesFromAPropertyList) {
  const auto createQueue = reinterpret_cast<clCreateCommandQueueWithPropertiesKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(platform(), "clCreateCommandQueueWithPropertiesKHR"));
  ASSERT_NE(createQueue, nullptr);
  const std::array<cl_queue_properties_khr, 3> timed{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  const auto made = create(createQueue, context(), device(), timed.data());
  EXPECT_EQ(info<cl_bitfield>(clGetCommandQueueInfo, made.get(), CL_QUEUE_PROPERTIES), timed[1]);
  const std::array<cl_queue_properties_khr, 3> sized{CL_QUEUE_SIZE, 64, 0};
  EXPECT_EQ(refusalOf(createQueue, context(), device(), sized.data()), CL_INVALID_VALUE);
}

TEST_F(Platform, SubDevicesShareAContextAndItsBuffers) {
  ASSERT_EQ(info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_MAX_COMPUTE_UNITS), 4u) << "set WEFT_THREADS=4";
  const Partition counts{CL_DEVICE_PARTITION_BY_COUNTS, 3, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  const std::vector<cl_device_id> parts = split(device(), counts);
  ASSERT_EQ(parts.size(), 2u);
  EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, parts[0], CL_DEVICE_MAX_COMPUTE_UNITS), 3u);
  EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, parts[1], CL_DEVICE_PARENT_DEVICE), device());
  EXPECT_EQ(listOf<cl_device_partition_property>(clGetDeviceInfo, parts[1], CL_DEVICE_PARTITION_TYPE), counts);

  const auto shared = create(clCreateContext, nullptr, 2, parts.data(), nullptr, nullptr);
  EXPECT_EQ(refusalOf(clCreateCommandQueue, shared.get(), device(), 0), CL_INVALID_DEVICE);
  const auto writer = create(clCreateCommandQueue, shared.get(), parts[0], 0);
  const auto reader = create(clCreateCommandQueue, shared.get(), parts[1], 0);
  for (cl_device_id part : parts) check(clReleaseDevice(part));
  const auto memory = create(clCreateBuffer, shared.get(), 0, sizeof(int), nullptr);
  const int written = 42;
  int read = 0;
  cl_event filled = nullptr;
  check(clEnqueueFillBuffer(writer.get(), memory.get(), &written, sizeof written, 0, sizeof written, 0, nullptr,
                            &filled));
  const Owned<cl_event> owner(filled);
  check(clEnqueueReadBuffer(reader.get(), memory.get(), CL_TRUE, 0, sizeof read, &read, 1, &filled, nullptr));
  EXPECT_EQ(read, written);
}

TEST_F(Platform, PartitionsEquallyAndRefusesWhatDoesNotFit) {
  const auto outcome = [&](const Partition& properties) {
    cl_uint count = 0;
    const cl_int status = clCreateSubDevices(device(), properties.data(), 0, nullptr, &count);
    return status == CL_SUCCESS ? static_cast<cl_int>(count) : status;
  };
  EXPECT_EQ(outcome({CL_DEVICE_PARTITION_EQUALLY, 1, 0}), 4);
  EXPECT_EQ(outcome({CL_DEVICE_PARTITION_EQUALLY, 3, 0}), 1);
  EXPECT_EQ(outcome({CL_DEVICE_PARTITION_EQUALLY, 4, 0}), CL_DEVICE_PARTITION_FAILED);
  EXPECT_EQ(outcome({CL_DEVICE_PARTITION_EQUALLY, 5, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
  EXPECT_EQ(outcome({CL_DEVICE_PARTITION_EQUALLY, 0, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(outcome({CL_DEVICE_PARTITION_BY_COUNTS, 3, 2, 0, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
  EXPECT_EQ(outcome({CL_DEVICE_PARTITION_BY_COUNTS, -1, 0, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
  EXPECT_EQ(outcome({CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA, 0}), CL_INVALID_VALUE);
}

TEST_F(Platform, AListenerHearsWhyItsContextWasRefused) {
  std::string reason;
  const auto listen = [](const char* text, const void*, size_t, void* out) { *static_cast<std::string*>(out) = text; };
  const std::array<cl_context_properties, 3> unknown{0x7777, 0, 0};
  cl_device_id handle = device();
  EXPECT_EQ(refusalOf(clCreateContext, unknown.data(), 1, &handle, listen, &reason), CL_INVALID_PROPERTY);
  EXPECT_NE(reason.find("not a context property"), std::string::npos) << reason;
}

}  // namespace
}  // namespace weft::test
