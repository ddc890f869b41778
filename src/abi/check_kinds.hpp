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
};

inline constexpr std::array<std::string_view, 14> kKindNames{
    "out-of-bounds",      "misaligned", "access-mode",  "mapped-access", "uninitialized", "data-race",
    "barrier-divergence", "async-copy", "image-bounds", "image-type",    "sampler",       "integer-division",
    "queue-race",         "api"};

constexpr std::string_view nameOf(Fault kind) { return kKindNames[static_cast<size_t>(kind)]; }

struct FaultSet {
  uint16_t bits = 0;

  static constexpr FaultSet all() { return {(1 << kKindNames.size()) - 1}; }
  static constexpr FaultSet of(std::initializer_list<Fault> kinds) {
    FaultSet set;
    for (const Fault kind : kinds) set.add(kind);
    return set;
  }

  constexpr void add(Fault kind) { bits |= 1 << static_cast<unsigned>(kind); }
  constexpr bool has(Fault kind) const { return hasAny(of({kind})); }
  constexpr bool hasAny(FaultSet other) const { return (bits & other.bits) != 0; }
  constexpr explicit operator bool() const { return bits != 0; }
  bool operator==(const FaultSet&) const = default;
};

// These kinds need state that outlives an access, so the kernel runs one work-item at a time and reports each access to
// the runtime. The other kinds are tests in the kernel's own code.
inline constexpr FaultSet kWatchedKinds =
    FaultSet::of({Fault::AccessMode, Fault::MappedAccess, Fault::Uninitialized, Fault::DataRace,
                  Fault::BarrierDivergence, Fault::AsyncCopy, Fault::QueueRace});

}  // namespace weft::check
