#pragma once

#include <string_view>

namespace weft::cli {

struct KindHelp {
  std::string_view kind;
  std::string_view summary;
  std::string_view advice;
};

// Of a kind of finding. One that this release does not know gets general words.
const KindHelp& helpFor(std::string_view kind);

}  // namespace weft::cli
