// One launch, with all that it takes to run it again. docs/command.md sets the format out, and every later release must
// read each version. The structs are stored field by field, so a change to any needs a new version.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

inline constexpr uint32_t kNoMemory = UINT32_MAX;
// The type of a CapturedMemory that is an allocation of clSVMAlloc.
inline constexpr uint32_t kSvmType = 1;
// And of one that is the block of the program-scope variables.
inline constexpr uint32_t kVariablesType = 2;

struct CapturedMemory {
  uint32_t type = 0;            // a cl_mem_object_type, kSvmType or kVariablesType
  uint64_t access = 0;          // CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY or CL_MEM_READ_ONLY, and the flags of SVM
  uint32_t parent = kNoMemory;  // an earlier object, of which this is a view
  uint64_t offset = 0;          // within the parent
  uint64_t size = 0;            // of a buffer, or of a slice of an image that is made from one
  uint32_t channelOrder = 0;
  uint32_t channelType = 0;
  std::array<uint64_t, 3> extent{};  // of an image; layers follow the last dimension
  uint64_t rowPitch = 0;             // of an image that is made from a buffer
  uint32_t levels = 0;
  std::string_view contents;  // empty for a view; an image's levels follow one another, with no padding
};

// Whether kernels may hold pointers into it from one launch to the next.
inline bool isAddressed(const CapturedMemory& memory) {
  return memory.type == kSvmType || memory.type == kVariablesType;
}

struct CapturedArgument {
  enum class Kind : uint8_t { Value, Memory, Local, Sampler, Svm };

  Kind kind = Kind::Value;
  std::string name;
  std::string typeName;
  std::string bytes;                        // a value, or a sampler's border colour if it has one
  uint32_t memory = kNoMemory;              // none for a null pointer
  uint64_t byteCount = 0;                   // of local memory, or from the start of an SVM allocation to the pointer
  std::vector<uint64_t> samplerProperties;  // names and values, as cl_weft_sampler_state takes them
};

// Eight bytes that hold an address within an SVM allocation or the variables, and need another in a replay.
struct CapturedPointer {
  enum class Holder : uint8_t { Memory, Argument };

  Holder holder = Holder::Memory;
  uint32_t index = 0;   // of the memory object or the argument
  uint64_t offset = 0;  // within its bytes
  uint32_t target = 0;  // the memory that it points into
  uint64_t targetOffset = 0;
};

struct Capture {
  std::string program;  // a program binary, which holds sources, options and headers
  std::string kernel;
  uint32_t dimensions = 0;
  std::array<uint64_t, 3> globalSize{};
  std::array<uint64_t, 3> globalOffset{};
  std::array<uint64_t, 3> localSize{};  // zeros if the device was to choose
  std::vector<CapturedArgument> arguments;
  std::vector<CapturedMemory> memory;
  // Version 1 ends here.
  std::vector<CapturedPointer> pointers;
  // Version 2 ends here. If the launch ended: for each of `memory`, its contents then, or nothing if they are the same.
  bool hasEnded = false;
  std::vector<std::string_view> results;
  std::string device;  // "gpu", the name of a card, or empty for the CPU
};

// The file appears whole or not at all. Throws the reason if it cannot be written.
void writeCapture(const Capture& capture, const std::string& path);

// The result points into `file`. Throws the reason if that is no capture, or is damaged.
Capture parseCapture(std::string_view file);

}  // namespace weft
