#include "cli/mock_launch.hpp"

#include "core/limits.hpp"

namespace weft::cli {
namespace {

constexpr cl_mem_object_type kImageTypes[] = {CL_MEM_OBJECT_IMAGE2D,       CL_MEM_OBJECT_IMAGE3D,
                                              CL_MEM_OBJECT_IMAGE1D,       CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                              CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE1D_BUFFER};

class MockLaunch {
 public:
  MockLaunch(const Session& session, cl::Kernel kernel) : session_(session), kernel_(std::move(kernel)) {
    for (cl_uint index = 0; index < kernel_.getInfo<CL_KERNEL_NUM_ARGS>(); ++index) setArgument(index);
  }

  void compile(Size3 local) const {
    if (local[0] == 0) local = kernel_.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(session_.device);
    const bool given = local[0] != 0;
    const cl::NDRange global =
        given ? cl::NDRange(local[0] * 1024, local[1] * 64, local[2]) : cl::NDRange(1024, 1024, 1);
    cl::UserEvent never(session_.context);
    const std::vector<cl::Event> waits{never};
    session_.queue.enqueueNDRangeKernel(kernel_, cl::NullRange, global,
                                        given ? cl::NDRange(local[0], local[1], local[2]) : cl::NullRange, &waits);
    never.setStatus(CL_INVALID_OPERATION);
  }

 private:
  void setArgument(cl_uint index) {
    const auto space = kernel_.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    const std::string type = kernel_.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
    if (kernel_.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index) != CL_KERNEL_ARG_ACCESS_NONE)
      setImage(index, type);
    else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
      kernel_.setArg(index, cl::Local(1));
    else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
      kernel_.setArg(index, buffer_);
    else
      setValueOrSampler(index);
  }

  // A typedef hides the kind of image, so each is tried.
  void setImage(cl_uint index, const std::string& typeName) {
    const bool depth = typeName.find("depth") != std::string::npos;
    const cl_image_format format =
        depth ? cl_image_format{CL_DEPTH, CL_FLOAT} : cl_image_format{CL_RGBA, CL_UNORM_INT8};
    for (const cl_mem_object_type type : kImageTypes) {
      cl_image_desc description{type, 16, 16, 16, 16};
      if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) description.buffer = buffer_();
      const cl::Memory& image =
          images_.emplace_back(clCreateImage(session_.context(), 0, &format, &description, nullptr, nullptr), false);
      if (clSetKernelArg(kernel_(), index, sizeof(cl_mem), &image()) == CL_SUCCESS) return;
    }
  }

  // No query gives the size of a value, so each is tried. A sampler takes its handle, and a value any bytes.
  void setValueOrSampler(cl_uint index) {
    const std::vector<cl_sampler> bytes(kMaxParameterBytes / sizeof(cl_sampler), sampler_());
    for (size_t size = 0; size <= kMaxParameterBytes; ++size)
      if (clSetKernelArg(kernel_(), index, size, bytes.data()) == CL_SUCCESS) return;
  }

  const Session& session_;
  cl::Kernel kernel_;
  cl::Buffer buffer_{session_.context, CL_MEM_READ_WRITE, 64};
  cl::Sampler sampler_{session_.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST};
  std::vector<cl::Memory> images_;
};

}  // namespace

void compileForTypicalLaunch(const Session& session, const cl::Kernel& kernel, const Size3& localSize) {
  MockLaunch(session, kernel).compile(localSize);
}

}  // namespace weft::cli
