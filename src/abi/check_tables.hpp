// What instrumented code means by the numbers that it passes to the runtime.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft {

struct SourceFrame {
  uint32_t unit = 0;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string function;
  uint32_t caller = 0;  // the frame of the call; 0 in the kernel itself
};

// One operation of the kernel, on one path of calls.
struct CheckSite {
  enum Kind : uint8_t { Other, Memory, Atomic, Image, Barrier, AsyncCopy, AsyncWait, GroupFunction, Ordering };

  Kind kind = Other;
  uint32_t frame = 0;
  bool reads = false;
  bool writes = false;
  bool isElement = false;     // the access is to one whole element of an array
  uint64_t bytes = 0;         // of the access, or of an element of an asynchronous copy; 0 if it varies
  bool copiesStruct = false;  // what it writes is a struct's pieces, which may be padding

  char imageForm = 0;  // 'f', 'h', 'i' or 'u', as in read_imagef; 'w' for a word of a block, whose x counts bytes
  bool realCoordinates = false;
  bool hasLod = false;
};

// Something that pointers come from, or a variable that an unset value can.
struct CheckObject {
  std::string name;
  uint32_t space = 0;
  uint64_t bytes = 0;     // of a variable
  uint32_t declared = 0;  // a frame
  bool mayBeWritten = false;
};

struct CheckTables {
  std::vector<SourceFrame> frames;  // frame 0 stands for none
  std::vector<CheckSite> sites;
  std::vector<CheckObject> objects;  // kUnknownObject, the kernel's arguments, then its variables
  bool ordersAccesses = false;       // by more than work-group barriers
};

inline constexpr uint32_t kUnknownObject = 0;
constexpr uint32_t objectOfArgument(uint32_t index) { return index + 1; }

}  // namespace weft
