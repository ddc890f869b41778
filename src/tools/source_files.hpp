// Finds the user's files that a program's source came from, by their text. Any thread may call these.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "abi/program_contents.hpp"

namespace weft {

struct FileLine {
  std::string path;  // relative to the root
  uint32_t line = 0;
  bool isEmbedded = false;  // the file has the source within other text, as a string of the host's language
};

// WEFT_SOURCE_ROOT, or the working directory at the first call.
const std::filesystem::path& sourceRoot();

// Relative to the root if the file is under it, and else as it is.
std::string shownPath(const std::string& path);

struct SourceInFiles {
  // Lines of the source, counted from 0, that a file has.
  struct Match {
    std::string path;
    size_t begin;
    size_t end;
    int64_t shift;  // to the file's lines
    bool isEmbedded;
  };

  std::optional<FileLine> find(uint32_t line) const;

  std::span<const Match> matches;  // the best first; valid for ever
};

// For the unit's own source. Only the files nearest to the root are searched, up to a limit.
SourceInFiles findInFiles(const Unit& unit);

}  // namespace weft
