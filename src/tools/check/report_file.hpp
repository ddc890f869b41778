// WEFT_REPORT: one line of JSON for each finding.
#pragma once

#include <sys/types.h>

#include <string>

#include "tools/check/finding.hpp"

namespace weft::check {

struct ReportLine {
  off_t start = -1;  // negative if it cannot be updated
  std::string head;  // all that comes before the count
};

// A line is written at once, so that it survives a crash or a hang, and its count is then updated in place.
// Other processes may append to the same file.
class ReportFile {
 public:
  // With an empty path nothing is written. A file that cannot be opened gets one line on standard error.
  explicit ReportFile(const std::string& path);

  ReportLine append(const Finding& finding) const;
  void updateCount(const ReportLine& line, uint64_t count) const;

 private:
  int appending_ = -1;
  int updating_ = -1;
};

}  // namespace weft::check
