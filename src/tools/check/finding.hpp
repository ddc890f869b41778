#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "abi/check_kinds.hpp"
#include "abi/kernel_info.hpp"

namespace weft::check {

struct Place {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;  // in bytes, from 1
  std::string function;
  std::string source;  // the text of the line, if it is known
};

struct Note {
  std::string message;
  std::optional<Place> place;
};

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
  std::string kernel;
  std::string call;           // the host's, for an api finding
  std::string argument;       // or variable
  std::vector<Place> places;  // the fault, then the calls that led to it; empty on the host's side
  Size3 workItem{};
  std::optional<Other> other;
  std::vector<Note> notes;
};

}  // namespace weft::check
