#include "cli/captures.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <filesystem>

#include "cli/elements.hpp"
#include "cli/files.hpp"
#include "support/text.hpp"

namespace weft::cli {

CaptureFile::CaptureFile(const std::string& path) : bytes(readFile(path)) {
  try {
    capture = parseCapture(bytes);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(concat(path, ": ", error.what()));
  }
}

Words capturesIn(const std::string& folder) {
  Words paths;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder))
    if (entry.path().extension() == ".weft") paths.push_back(entry.path());
  std::ranges::sort(paths, {}, [](const std::string& path) { return std::pair(path.size(), std::string_view(path)); });
  return paths;
}

std::vector<CapturedArgument> inputsOf(const Capture& capture) {
  std::vector<CapturedArgument> inputs = capture.arguments;
  for (uint32_t index = 0; index < capture.memory.size(); ++index)
    if (isAddressed(capture.memory[index]) &&
        std::ranges::count(capture.arguments, index, &CapturedArgument::memory) == 0)
      inputs.push_back({.kind = CapturedArgument::Kind::Svm,
                        .name = capture.memory[index].type == kSvmType ? concat("svm-", index) : "program-variables",
                        .memory = index});
  return inputs;
}

std::string shape(const std::array<uint64_t, 3>& size, unsigned dimensions, const char* separator) {
  std::string text = concat(size[0]);
  for (unsigned axis = 1; axis < dimensions; ++axis) text += concat(separator, size[axis]);
  return text;
}

std::string describeRange(const Capture& capture) {
  std::string text = "a range of " + shape(capture.globalSize, capture.dimensions);
  if (capture.localSize[0] != 0) text += " in groups of " + shape(capture.localSize, capture.dimensions);
  if (capture.globalOffset != decltype(capture.globalOffset){})
    text += concat(", from (", shape(capture.globalOffset, capture.dimensions, ", "), ')');
  return text;
}

std::string describeValue(const CapturedArgument& argument) {
  constexpr size_t kMaxShownBytes = 32;
  const std::string& bytes = argument.bytes;
  const ElementType type = elementTypeOf(argument.typeName);
  if (!type.isKnown)
    return concat("bytes ", boost::algorithm::hex_lower(bytes.substr(0, kMaxShownBytes)),
                  bytes.size() > kMaxShownBytes ? "..." : "");
  std::string text;
  for (size_t index = 0; index < std::min<size_t>(bytes.size() / type.scalar.bytes, type.components); ++index)
    text += concat(index == 0 ? "" : ", ", type.scalar.show(&bytes[index * type.scalar.bytes]));
  return text;
}

}  // namespace weft::cli
