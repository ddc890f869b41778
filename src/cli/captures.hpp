// What the commands that read captures share.
#pragma once

#include "cli/command.hpp"
#include "tools/capture/capture_file.hpp"

namespace weft::cli {

// A capture, with the bytes that it points into. Throws with the path and the reason.
struct CaptureFile {
  explicit CaptureFile(const std::string& path);
  CaptureFile(const CaptureFile&) = delete;

  std::string bytes;
  Capture capture;
};

// The paths of those that `weft capture --all` has saved there, in the order of their launches.
Words capturesIn(const std::string& folder);

// The arguments, and then the program's variables and the SVM allocations that are none.
std::vector<CapturedArgument> inputsOf(const Capture& capture);

std::string shape(const std::array<uint64_t, 3>& size, unsigned dimensions, const char* separator = " x ");
std::string describeRange(const Capture& capture);
// Scalars and vectors as numbers, and other types as bytes.
std::string describeValue(const CapturedArgument& argument);

}  // namespace weft::cli
