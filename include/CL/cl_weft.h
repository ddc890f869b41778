/* Weft's own OpenCL extensions. docs/images.md and docs/programs.md describe them. */
#ifndef CL_WEFT_H_
#define CL_WEFT_H_

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * cl_weft_sampler_state: an addressing mode for each axis, and a border colour of the application's choice.
 * Kernels take such a sampler as they take any other.
 */
#define cl_weft_sampler_state 1
#define CL_WEFT_SAMPLER_STATE_EXTENSION_NAME "cl_weft_sampler_state"

typedef cl_ulong cl_sampler_properties_weft;

/*
 * Properties, and parameters of clGetSamplerInfo. Their values lie outside the ranges that Khronos hands out.
 * An axis that is not named takes CL_SAMPLER_ADDRESSING_MODE.
 */
#define CL_SAMPLER_ADDRESSING_MODE_X_WEFT 0x57460001
#define CL_SAMPLER_ADDRESSING_MODE_Y_WEFT 0x57460002
#define CL_SAMPLER_ADDRESSING_MODE_Z_WEFT 0x57460003
/*
 * As a property, the address of a cl_float4, cl_int4 or cl_uint4, whichever the kernel's read function returns. It is
 * copied at once. The query returns those 16 bytes, or a size of 0 if the sampler has the standard border.
 */
#define CL_SAMPLER_BORDER_COLOR_WEFT 0x57460004

/*
 * Get it from clGetExtensionFunctionAddressForPlatform. `properties` is null, or pairs of a name and a value followed
 * by 0. It takes the properties above, those of clCreateSamplerWithProperties and those of cl_khr_mipmap_image.
 */
typedef cl_sampler(CL_API_CALL* clCreateSamplerWithPropertiesWEFT_fn)(cl_context context,
                                                                      const cl_sampler_properties_weft* properties,
                                                                      cl_int* errcode_ret);

/*
 * For clGetProgramBuildInfo: a void* to the program-scope variables, of CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE
 * bytes. It holds until the program is built again, or is released along with its kernels.
 */
#define CL_PROGRAM_VARIABLES_WEFT 0x57460010

#ifdef __cplusplus
}
#endif

#endif
