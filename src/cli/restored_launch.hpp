#pragma once

#include <map>
#include <memory>

#include "cli/opencl.hpp"
#include "core/image_layout.hpp"
#include "tools/capture/capture_file.hpp"

namespace weft::cli {

inline bool isImage(const CapturedMemory& memory) {
  return memory.type != CL_MEM_OBJECT_BUFFER && !isAddressed(memory);
}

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
  struct FreeSvm {
    cl_context context;
    void operator()(char* allocation) const { clSVMFree(context, allocation); }
  };

  void findVariables(const cl::Program& program);
  void allocateSvm();
  // With the addresses that this process has for the pointers in them.
  std::string relocated(CapturedPointer::Holder holder, uint32_t index, std::string_view bytes) const;
  cl::Memory restore(uint32_t index) const;
  cl::Memory restoreImage(const CapturedMemory& image) const;
  void setArgument(cl_uint index, const CapturedArgument& argument);

  const Session& session_;
  const Capture& capture_;
  std::vector<std::unique_ptr<char, FreeSvm>> allocations_;
  std::map<uint32_t, char*> addresses_;  // of the allocations and the variables, by index in the capture
  std::multimap<std::pair<CapturedPointer::Holder, uint32_t>, CapturedPointer> pointers_;
  std::vector<cl::Memory> memory_;  // null where there is an address
  std::vector<cl::Sampler> samplers_;
  cl::Kernel kernel_;
};

}  // namespace weft::cli
