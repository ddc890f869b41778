// A file for WEFT_SUPPRESS. It counts as accepted if it draws no complaint.
#include "tools/check/suppressions.hpp"

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "fuzz/support.hpp"
#include "fuzz/target.hpp"

namespace weft::fuzz {
namespace {

template <class Work>
std::string standardErrorOf(Work work) {
  char* text = nullptr;
  size_t size = 0;
  std::FILE* usual = std::exchange(stderr, open_memstream(&text, &size));
  work();
  std::fclose(std::exchange(stderr, usual));
  return {std::unique_ptr<char, decltype(&std::free)>(text, std::free).get(), size};
}

check::Finding sampleFinding() {
  check::Finding finding{.kind = check::Fault::DataRace, .kernel = "blur_rows"};
  finding.places.push_back({.line = 12, .function = std::string(64, 'a')});
  finding.other = {{.line = 7, .function = "store"}};
  return finding;
}

}  // namespace

std::vector<Sample> samples() {
  return {{"rules", true, "weft-suppressions 1\n# why\ndata-race blur_* 12\n\n* [a-c]?[!x]\\* # too\napi clFinish"},
          {"windows", true, "\xef\xbb\xbfweft-suppressions 1\r\nimage-* store 7\r\n"},
          {"many-stars", true, "weft-suppressions 1\n* *a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*[[:digit:]]\n"},
          {"later-format", false, "weft-suppressions 2\n"},
          {"unknown-kind", false, "weft-suppressions 1\n* *\nrace k\n"},
          {"huge-line-number", false, "weft-suppressions 1\n* k 99999999999\n"}};
}

bool accepts(std::string_view input) {
  const std::string path = scratchFolder() + "/suppressions";
  writeBytes(path, input);
  bool matches = false;
  const std::string complaint = standardErrorOf([&] { matches = check::Suppressions(path).match(sampleFinding()); });
  if (complaint.empty()) return true;
  require(complaint.find('\n') == complaint.size() - 1, "a bad file gets one line");
  require(!matches, "a bad file suppresses nothing");
  return false;
}

}  // namespace weft::fuzz
