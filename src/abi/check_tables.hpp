// What instrumented code means by the numbers that it passes to the runtime.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "abi/source_frame.hpp"

namespace weft {

// A step in the arithmetic that gives an access its place. The runtime works it out for a launch's arguments and range.
struct IndexNode {
  enum Operation : uint8_t {
    Unknown,
    Constant,   // `value`
    Argument,   // the bytes at offset `value` in the argument block
    Query,      // the Builtin `first`, for dimension `value`
    ImageSize,  // along axis `value` of the image that is argument `first`
    // Below, `first` and `second` are earlier nodes.
    Counter,  // starts at `first`, and grows by `second` in each iteration of the loop that `value` numbers
    SignedCast,
    UnsignedCast,
    Add,
    Subtract,
    Multiply,
    ShiftLeft,
    // These are followed only for operands that are not negative, and a second one that all work-items share.
    ShiftRight,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    Least,
    Greatest,
  };

  Operation operation = Unknown;
  uint8_t bits = 0;  // of its result
  uint32_t first = 0;
  uint32_t second = 0;
  int64_t value = 0;
};

// A comparison of two nodes that holds wherever an access is made.
struct IndexBound {
  uint32_t lesser = 0;
  uint32_t greater = 0;
  bool mayBeEqual = false;
  bool isUnsigned = false;
};

// One operation of the kernel, on one path of calls.
struct CheckSite {
  enum Kind : uint8_t { Other, Memory, Atomic, Image, Barrier, AsyncCopy, AsyncWait, GroupFunction, Ordering, Real };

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

  bool isInStruct = false;     // its address is that of a struct or of a part of one
  bool seedsExchange = false;  // what it reads is a compare-and-swap's first guess
  bool updates = false;        // it stores what it has computed from a read of the same place
  uint64_t recordBytes = 0;    // of the outermost struct or 3-vector that it is a part of, which may have padding
  uint32_t fences = 0;         // of a barrier: the flags that it surely has

  // These three are for the accesses that the runtime may watch.
  std::vector<uint32_t> objects;  // that it may touch
  std::vector<uint32_t> index;    // nodes: its offset, or its texel's coordinates
  std::vector<IndexBound> bounds;

  // Of an access in a loop that does nothing but wait for it to succeed, or for the value to change.
  enum Wait : uint8_t { NoWait, ForLock, ForValue } wait = NoWait;

  // Of an operation on real numbers, or one that may overflow.
  std::string operation;              // "/", or a function's name
  std::vector<uint8_t> operandSizes;  // how many components of each are reported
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
  std::vector<IndexNode> indices;    // node 0 is unknown
  // Each lists the accesses to local memory that may be made between two barriers that fence it.
  std::vector<std::vector<uint32_t>> intervals;
};

inline constexpr uint32_t kUnknownObject = 0;
constexpr uint32_t objectOfArgument(uint32_t index) { return index + 1; }

}  // namespace weft
