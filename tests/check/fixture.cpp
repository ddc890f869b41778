#include "check/fixture.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

namespace weft::test {
namespace {

// Named before Weft reads its settings.
struct Report {
  Report() { setenv("WEFT_REPORT", path.c_str(), 1); }
  ~Report() { std::remove(path.c_str()); }

  std::string path = testing::TempDir() + "weft-check-" + std::to_string(getpid()) + ".jsonl";
  size_t linesTaken = 0;
} report;  // NOLINT(bugprone-throwing-static-initialization)

// The first value under this key; the report puts a finding's own before those of its notes.
std::string valueOf(const std::string& finding, const std::string& key) {
  const size_t at = finding.find('"' + key + "\":");
  if (at == std::string::npos) return "";
  const size_t start = finding.find_first_not_of('"', at + key.size() + 3);
  return finding.substr(start, finding.find_first_of("\",}", start) - start);
}

Owned<cl_mem> owned(cl_mem memory) {
  if (!memory) throw std::runtime_error("a memory object could not be made");
  return Owned<cl_mem>(memory);
}

}  // namespace

std::vector<std::string> CheckFixture::takeFindings() {
  std::ifstream file(report.path);
  std::vector<std::string> findings;
  size_t number = 0;
  for (std::string line; std::getline(file, line); ++number)
    if (number >= report.linesTaken) findings.push_back(line);
  report.linesTaken = number;
  return findings;
}

uint64_t CheckFixture::totalCount() {
  std::ifstream file(report.path);
  uint64_t count = 0;
  for (std::string line; std::getline(file, line);) count += std::stoull(valueOf(line, "count"));
  return count;
}

Owned<cl_kernel> CheckFixture::compile(const std::string& source, const std::string& options) const {
  static unsigned count = 0;
  const std::string name = "k" + std::to_string(++count);
  return Session::kernel(session.build(source, options + " -Dk=" + name), name);
}

std::vector<std::string> CheckFixture::expectMarkedFindings(const std::string& source) {
  const std::string mark = "// ! ";
  std::set<std::string> expected;
  std::istringstream lines(source);
  size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number)
    if (const size_t at = line.find(mark); at != std::string::npos)
      expected.insert(line.substr(at + mark.size()) + " at " + std::to_string(number));

  std::vector<std::string> findings = takeFindings();
  std::set<std::string> found;
  for (const std::string& finding : findings)
    for (const char* key : {"line", "other_line"})
      if (const std::string line = valueOf(finding, key); !line.empty() || found.empty())
        found.insert(valueOf(finding, "kind") + " at " + line);
  EXPECT_EQ(found, expected) << source;
  return findings;
}

Owned<cl_mem> CheckFixture::fresh(size_t bytes, cl_mem_flags flags) const {
  return owned(clCreateBuffer(session.context(), flags, bytes, nullptr, nullptr));
}

Owned<cl_mem> CheckFixture::zeros(size_t bytes, cl_mem_flags flags) const {
  std::vector<char> data(bytes);
  return owned(clCreateBuffer(session.context(), flags | CL_MEM_COPY_HOST_PTR, bytes, data.data(), nullptr));
}

Owned<cl_mem> CheckFixture::part(const Owned<cl_mem>& parent, size_t offset, size_t bytes, cl_mem_flags flags) {
  const cl_buffer_region region{offset, bytes};
  return owned(clCreateSubBuffer(parent.get(), flags, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
}

Owned<cl_mem> CheckFixture::image(cl_image_format format, size_t width, size_t height, bool blank) const {
  std::vector<cl_float4> data(width * height);
  const cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
  return owned(clCreateImage(session.context(), blank ? 0 : CL_MEM_COPY_HOST_PTR, &format, &shape,
                             blank ? nullptr : data.data(), nullptr));
}

}  // namespace weft::test
