// How instrumented code calls the checker. tools/check/entry_points.cpp has the signatures.
//
// Code names a work-item by its linear local id if the kernel shares within groups, and else by its linear global id.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "abi/kernel_info.hpp"
#include "abi/memory_orders.hpp"

namespace weft {

inline constexpr const char* kCheckFault = "weft.check.fault";
// Returns the thread's Watcher. The functions below take that as their last operand, to avoid thread-local storage.
inline constexpr const char* kCheckWatcher = "weft.check.watcher";
// These two return tables that hold for as long as the call of the kernel's code lasts. The first has the address of
// each object's shadow, with kMemorySlack around it. The second has a byte for each site, which is 0 if the runtime
// need not hear of its accesses.
inline constexpr const char* kCheckShadows = "weft.check.shadows";
inline constexpr const char* kCheckWatchedSites = "weft.check.watchedSites";
// A GangFunction that takes the site and the watcher. Its operands are the work-item, the object above
// kGangOffsetBits of offset, and what a plain store stores, in pieces of 8 bytes.
inline constexpr const char* kCheckGangAccess = "weft.check.gangAccess";
inline constexpr unsigned kGangOffsetBits = 48;
inline constexpr unsigned kMaxGangStoreBytes = 32;
// These two serve the other accesses; the second is for plain stores. They return the address of the accessed bytes'
// shadow, in which a 1 marks a bit that has been set.
inline constexpr const char* kCheckAccess = "weft.check.access";
inline constexpr const char* kCheckWrite = "weft.check.write";
inline constexpr const char* kCheckBlockStore = "weft.check.blockStore";
inline constexpr const char* kCheckUnsetCopy = "weft.check.unsetCopy";
inline constexpr const char* kCheckKeepUnset = "weft.check.keepUnset";
inline constexpr const char* kCheckMoveUnset = "weft.check.moveUnset";
inline constexpr const char* kCheckMakeNan = "weft.check.makeNan";
inline constexpr const char* kCheckStoreNan = "weft.check.storeNan";
inline constexpr const char* kCheckLoadNan = "weft.check.loadNan";
inline constexpr const char* kCheckMoveNans = "weft.check.moveNans";
inline constexpr const char* kCheckShareNan = "weft.check.shareNan";
inline constexpr const char* kCheckImageRead = "weft.check.imageRead";
inline constexpr const char* kCheckImageWrite = "weft.check.imageWrite";
inline constexpr const char* kCheckImageFence = "weft.check.imageFence";
// Where all of a group surely reach each barrier, its first work-item calls this after one, in place of the next two.
inline constexpr const char* kCheckPassBarrier = "weft.check.passBarrier";
inline constexpr const char* kCheckArrive = "weft.check.arrive";
inline constexpr const char* kCheckResume = "weft.check.resume";
inline constexpr const char* kCheckArriveInSubGroup = "weft.check.arriveInSubGroup";
inline constexpr const char* kCheckResumeInSubGroup = "weft.check.resumeInSubGroup";
inline constexpr const char* kCheckFence = "weft.check.fence";
inline constexpr const char* kCheckBeginAtomic = "weft.check.beginAtomic";
inline constexpr const char* kCheckEndAtomic = "weft.check.endAtomic";
inline constexpr const char* kCheckAsyncCopy = "weft.check.asyncCopy";
inline constexpr const char* kCheckAwait = "weft.check.await";

// What went wrong, and the two numbers that go with it.
enum class Problem : uint32_t {
  OutsideObject,  // the offset; the bytes accessed
  OutsideArray,   // the offset within the array; the array's bytes
  OutsideVector,  // the subscript; the number of components
  Misaligned,     // the offset; the alignment
  UnsetBranch,    // an UnsetOrigin, as for the next three; the runtime adds where that memory got it
  UnsetAddress,
  UnsetCoordinate,
  UnsetStore,
  DivisionByZero,    // the component, or -1 for a scalar
  DivisionOverflow,  // the same; the bits of the type
  SignedOverflow,    // the same, as for the next two
  OperandPast24Bits,
  ConversionOutOfRange,
  OutsideImage,  // the bits of x and y; those of z and of the mip level
  ImageType,
  LinearIntegerRead,
  LinearIntegerCoordinates,
  UnnormalizedRepeat,
  NormalizedIntegerCoordinates,
  // The problems above are found by the kernel's own code, and those below by the runtime.
  ForbiddenAccess,  // the offset, as for the next two; whether it writes
  MappedAccess,
  CopyInFlight,
  Race,          // the offset
  UnfencedRace,  // the offset; the site of a barrier between the two
  MissedBarrier,
  OtherBarrier,
  OtherIteration,
  MissedInSubGroup,
  CopyArguments,
  MissedCopy,  // how many work-items made it
  UnawaitedCopy,
  WaitArguments,
  Nan,             // the site of the store
  NeedsStep,       // the offset; how many work-items must run in step
  LockWithinWarp,  // the offset, as for the next two
  WaitForGroup,
  LongWait,
};

// Where an unset value came from: a variable's declaration, or a read from memory.
struct UnsetOrigin {
  static constexpr unsigned kOffsetBits = 28;
  static constexpr unsigned kObjectBits = 16;
  static constexpr unsigned kSiteBits = 63 - kOffsetBits - kObjectBits;
  static constexpr uint64_t kComputed = uint64_t{1} << 63;  // it has been through arithmetic since
  static constexpr uint64_t kNoOffset = (uint64_t{1} << kOffsetBits) - 1;
  static constexpr uint64_t kUnknown = UINT64_MAX;

  uint64_t bits;

  static UnsetOrigin of(uint64_t site, uint64_t object, uint64_t offset) {
    return {(site << kObjectBits | object) << kOffsetBits | std::min(offset, kNoOffset)};
  }

  uint32_t site() const { return (bits & ~kComputed) >> (kOffsetBits + kObjectBits); }
  bool isComputed() const { return (bits & kComputed) != 0; }
  uint32_t object() const { return static_cast<uint16_t>(bits >> kOffsetBits); }
  uint64_t offset() const { return bits & kNoOffset; }
};

// The offset of a pointer of unknown origin is its address minus this, so null and addresses near it are out of bounds.
inline constexpr uint64_t kNullPageBytes = 4096;

struct AsyncCopyOperands {
  struct Side {
    std::byte* data;
    uint64_t object;
    uint64_t offset;
    uint64_t stride;  // in elements

    bool operator==(const Side&) const = default;
  };

  Side to;
  Side from;
  uint64_t count;
  uint64_t event;

  bool operator==(const AsyncCopyOperands&) const = default;
};

struct ImageOperands {
  std::array<uint32_t, 4> coordinates;  // ints or floats
  // Only for a write.
  std::array<uint32_t, 4> color;
  std::array<uint32_t, 4> unsetBits;
  uint64_t unsetOrigin;
};

// An operation's result, and then the components of its operands.
using NanOperands = std::array<double, 13>;

// A checked launch appends each argument's size in bytes to the argument block, as a uint64_t.
constexpr uint64_t sizeSlot(const KernelInfo& kernel, uint64_t argument) {
  return ((kernel.argumentBytes + 7) / 8 + argument) * 8;
}

}  // namespace weft
