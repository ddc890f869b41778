#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tools/place.hpp"

namespace weft {

// Where the application called Weft.
class HostCall {
 public:
  // It has no place.
  HostCall() = default;
  // Of code that is not a call: `next` is the address of the instruction after it.
  explicit HostCall(uintptr_t next) : returns_{next} {}
  // On the calling thread. This is cheap; finding the place is not.
  static HostCall current();

  // The innermost call in the application's own sources, if it has debug information and they are still there.
  std::optional<Place> place() const;

 private:
  std::array<uintptr_t, 24> returns_{};
};

}  // namespace weft
