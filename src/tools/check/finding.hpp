#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "abi/check_kinds.hpp"
#include "abi/kernel_info.hpp"
#include "tools/diagnostics.hpp"

namespace weft::check {

struct Finding {
  // The second party to a race.
  struct Other {
    Place place;
    Size3 workItem;
  };

  Fault kind;
  std::string message;
  // Findings of one kind and one site are counted as repeats of the first.
  std::string site;
  std::string variety;  // tells those of one site apart, up to a limit
  std::string kernel;
  std::string call;               // for a finding on the host's side
  std::string argument;           // or variable
  std::vector<Place> places;      // the fault, then the calls that led to it; the host's may not be known
  std::optional<Size3> workItem;  // none on the host's side
  std::optional<Other> other;
  std::vector<Note> notes;
};

}  // namespace weft::check
