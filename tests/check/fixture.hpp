// Runs programs under the checker, which WEFT_CHECK must turn on, and reads what it appends to its report.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "support/session.hpp"

namespace weft::test {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class CheckFixture : public testing::Test {
 protected:
  CheckFixture() { takeFindings(); }

  // The report's new lines.
  static std::vector<std::string> takeFindings();

  // Of all findings so far, repeats included.
  static uint64_t totalCount();

  // Runs the kernel `k`. The findings must name exactly the lines that end in "// ! KIND", with those kinds.
  template <class... Args>
  std::vector<std::string> run(const std::string& source, const Range& range, Args&&... args) {
    session.run(compile(source), range, args...);
    return expectMarkedFindings(source);
  }

  // The kernel gets a name of its own, so that its findings are not counted as repeats of another test's.
  Owned<cl_kernel> compile(const std::string& source, const std::string& options = "") const;
  static std::vector<std::string> expectMarkedFindings(const std::string& source);

  // A buffer that nothing has written.
  Owned<cl_mem> fresh(size_t bytes, cl_mem_flags flags = 0) const;
  Owned<cl_mem> zeros(size_t bytes, cl_mem_flags flags = 0) const;
  static Owned<cl_mem> part(const Owned<cl_mem>& parent, size_t offset, size_t bytes, cl_mem_flags flags = 0);
  // With a `height` of 1 or more; filled with zeros unless it is `blank`.
  Owned<cl_mem> image(cl_image_format format, size_t width, size_t height, bool blank = false) const;

  const Session session;
};

inline std::vector<cl_int> ints(size_t count, cl_int value = 0) { return std::vector<cl_int>(count, value); }

}  // namespace weft::test
