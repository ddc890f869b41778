// Each area of the API puts its entry points into the table. Together they leave no slot null.
#pragma once

#include <CL/cl_icd.h>

#include <span>
#include <string_view>

#include "core/dispatch_table.hpp"

namespace weft::api {

// For what Weft does not have.
void addRefusals(DispatchTable& table);
void addPlatformCalls(cl_icd_dispatch& table);
void addDeviceCalls(cl_icd_dispatch& table);
void addDeviceInfoCalls(cl_icd_dispatch& table);
void addContextCalls(cl_icd_dispatch& table);
void addQueueCalls(cl_icd_dispatch& table);
void addEventCalls(cl_icd_dispatch& table);
void addMemoryCalls(cl_icd_dispatch& table);
void addBufferCalls(cl_icd_dispatch& table);
void addBufferTransferCalls(cl_icd_dispatch& table);
void addNativeKernelCalls(cl_icd_dispatch& table);
void addProgramCalls(cl_icd_dispatch& table);
void addProgramInfoCalls(cl_icd_dispatch& table);
void addKernelCalls(cl_icd_dispatch& table);
void addKernelInfoCalls(cl_icd_dispatch& table);
void addSvmCalls(cl_icd_dispatch& table);
void addImageCalls(cl_icd_dispatch& table);
void addImageTransferCalls(cl_icd_dispatch& table);
void addSamplerCalls(cl_icd_dispatch& table);
// These two replace entry points, so they come last. The first refuses what is later than the device's version.
void refuseLaterCalls(DispatchTable& table);
void tagForLoaderDispatch(cl_icd_dispatch& table);

struct NamedFunction {
  std::string_view name;
  void* address;
};
// Null if none has that name.
void* findFunction(std::span<const NamedFunction> functions, std::string_view name);

// cl_weft_sampler_state
cl_sampler clCreateSamplerWithPropertiesWEFT(cl_context context, const cl_ulong* properties, cl_int* status);
// cl_ext_image_requirements_info
cl_int clGetImageRequirementsInfoEXT(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                     const cl_image_format* format, const cl_image_desc* description, cl_uint parameter,
                                     size_t size, void* value, size_t* sizeReturned);
// cl_khr_create_command_queue
cl_command_queue createQueueWithProperties(cl_context context, cl_device_id device,
                                           const cl_queue_properties_khr* properties, cl_int* status);
// cl_khr_icd
void* clIcdGetFunctionAddressForPlatformKHR(cl_platform_id platform, const char* name);
cl_int clIcdSetPlatformDispatchDataKHR(cl_platform_id handle, void* data);
// cl_khr_il_program
cl_program clCreateProgramWithIL(cl_context context, const void* il, size_t length, cl_int* status);
// cl_intel_unified_shared_memory: any of its functions, or null.
void* unifiedMemoryFunction(std::string_view name);
// For DPC++
cl_int clEnqueueReadGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char* name, cl_bool blocking,
                                        size_t size, size_t offset, void* target, cl_uint waitCount,
                                        const cl_event* waitList, cl_event* event);
cl_int clEnqueueWriteGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char* name, cl_bool blocking,
                                         size_t size, size_t offset, const void* source, cl_uint waitCount,
                                         const cl_event* waitList, cl_event* event);
// cl_khr_subgroups
cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info parameter,
                               size_t inputBytes, const void* input, size_t size, void* value, size_t* sizeReturned);
// cl_khr_suggested_local_work_size
cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                                            const size_t* offset, const size_t* global, size_t* suggested);

// Fills `dispatchTable`, once.
void fillDispatchTable();

// An extension's entry point, or null. The table of them is in dispatch.cpp.
void* extensionFunction(std::string_view name);

}  // namespace weft::api
