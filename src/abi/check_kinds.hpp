// The kinds of fault that the checker looks for.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace weft::check {

enum class Fault : uint8_t {
  OutOfBounds,
  Misaligned,
  AccessMode,
  MappedAccess,
  Uninitialized,
  DataRace,
  BarrierDivergence,
  AsyncCopy,
  ImageBounds,
  ImageType,
  Sampler,
  IntegerDivision,
  QueueRace,
  Api,
  HostMemory,
  MissingFence,  // a data race that only a barrier's flag would prevent
  // The specification allows these, so they are checked only when they are asked for by name.
  Nan,
  Unwritten,
  Leak,
  // These work on Weft, and may not on a GPU.
  Warp,
  Progress,
  Overflow,
};

inline constexpr std::array<std::string_view, 22> kKindNames{"out-of-bounds",
                                                             "misaligned",
                                                             "access-mode",
                                                             "mapped-access",
                                                             "uninitialized",
                                                             "data-race",
                                                             "barrier-divergence",
                                                             "async-copy",
                                                             "image-bounds",
                                                             "image-type",
                                                             "sampler",
                                                             "integer-division",
                                                             "queue-race",
                                                             "api",
                                                             "host-memory",
                                                             "missing-fence",
                                                             "nan",
                                                             "unwritten",
                                                             "leak",
                                                             "warp",
                                                             "progress",
                                                             "overflow"};

// The kind that a finding is reported as.
constexpr Fault familyOf(Fault kind) { return kind == Fault::MissingFence ? Fault::DataRace : kind; }

constexpr std::string_view nameOf(Fault kind) { return kKindNames[static_cast<size_t>(kind)]; }

struct FaultSet {
  uint32_t bits = 0;

  static constexpr FaultSet bySpecification() { return {(1U << static_cast<unsigned>(Fault::Nan)) - 1}; }
  static constexpr FaultSet of(std::initializer_list<Fault> kinds) {
    FaultSet set;
    for (const Fault kind : kinds) set.add(kind);
    return set;
  }

  constexpr void add(Fault kind) { bits |= 1U << static_cast<unsigned>(kind); }
  constexpr FaultSet without(FaultSet other) const { return {bits & ~other.bits}; }
  constexpr bool has(Fault kind) const { return hasAny(of({kind})); }
  constexpr bool hasAny(FaultSet other) const { return (bits & other.bits) != 0; }
  constexpr explicit operator bool() const { return bits != 0; }
  bool operator==(const FaultSet&) const = default;
};

// These kinds need state that outlives an access, which the runtime keeps. The other kinds that concern kernels are
// tests in their own code.
inline constexpr FaultSet kWatchedKinds = FaultSet::of(
    {Fault::AccessMode, Fault::MappedAccess, Fault::Uninitialized, Fault::DataRace, Fault::MissingFence,
     Fault::BarrierDivergence, Fault::AsyncCopy, Fault::QueueRace, Fault::Unwritten, Fault::Warp, Fault::Progress});
inline constexpr FaultSet kRaceKinds = FaultSet::of({Fault::DataRace, Fault::MissingFence, Fault::Warp});
// These need to know which bits of memory have been set.
inline constexpr FaultSet kShadowedKinds = FaultSet::of({Fault::Uninitialized, Fault::Unwritten});
// These need nothing of a kernel's code.
inline constexpr FaultSet kHostKinds = FaultSet::of({Fault::Api, Fault::HostMemory, Fault::Leak});

}  // namespace weft::check
