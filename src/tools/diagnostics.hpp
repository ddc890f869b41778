// Messages for standard error, in the manner of a compiler's.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "tools/place.hpp"

namespace weft {

struct Note {
  std::string message;
  std::optional<Place> place;
};

// "file:line:column", or without the column if that is not known.
std::string positionOf(const Place& place);

// These have colours if standard error is a terminal. `places` are the error's, and then those of the calls that led
// to it; there may be none.
std::string renderError(std::span<const Place> places, std::string_view message);
std::string renderNotes(std::span<const Note> notes);

// Writes to standard error, in place of any line of progress.
void printDiagnostics(std::string_view text);
// Shows a line on a terminal, until the next call of any of these three.
void showProgress(std::string_view line);
void clearProgress() noexcept;

}  // namespace weft
