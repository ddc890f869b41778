#pragma once

#include "cli/opencl.hpp"
#include "core/image_layout.hpp"
#include "tools/capture/capture_file.hpp"

namespace weft::cli {

// Of a captured image. Throws if it describes none.
ImageLayout layoutOf(const CapturedMemory& image);

// The program, memory objects and arguments of a capture, made again through the public API.
class RestoredLaunch {
 public:
  RestoredLaunch(const Session& session, const Capture& capture);

  // Returns the kernel's time in milliseconds.
  double run() const;
  // What a memory object holds now, laid out as in a capture.
  std::string read(uint32_t memory) const;

 private:
  cl::Memory restore(const CapturedMemory& memory) const;
  cl::Memory restoreImage(const CapturedMemory& image) const;
  void setArgument(cl_uint index, const CapturedArgument& argument);

  const Session& session_;
  const Capture& capture_;
  std::vector<cl::Memory> memory_;
  std::vector<cl::Sampler> samplers_;
  cl::Kernel kernel_;
};

}  // namespace weft::cli
