#include "tools/source_copies.hpp"

#include <llvm/ADT/StringRef.h>
#include <filesystem>
#include <fstream>
#include <map>

#include "abi/source_lines.hpp"
#include "core/log.hpp"
#include "support/archive.hpp"
#include "tools/source_files.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

// A #line directive can name any number, and the lines before it would have to be written.
constexpr uint32_t kMaxLineNumber = 1 << 22;

// Applications often paste their files into one string, with a #line before each. This takes them apart again.
std::map<std::string, std::vector<std::string_view>> filesOf(const Unit& unit) {
  std::map<std::string, std::vector<std::string_view>> files;
  forEachSourceLine(unit, [&](const SourceLine& line) {
    if (line.number == 0 || line.number > kMaxLineNumber) return true;
    std::vector<std::string_view>& lines = files[std::string(line.file)];
    lines.resize(std::max<size_t>(lines.size(), line.number));
    if (!line.text.empty()) lines[line.number - 1] = line.text;
    return true;
  });
  return files;
}

// A folder is named for its contents, so a file that exists is left alone: gdb would warn of a newer one. Without the
// file, all but listing still works.
void writeOnce(const fs::path& path, const std::string& text) {
  std::error_code error;
  if (fs::file_size(path, error) == text.size()) return;
  fs::remove(path, error);  // it may be a link to the user's file
  fs::create_directories(path.parent_path(), error);
  if (!error && !(std::ofstream(path, std::ios::binary) << text << std::flush))
    error.assign(errno, std::generic_category());
  if (error) logLine(concat("cannot write ", path.string(), ": ", error.message()));
}

// A debugger then knows the source by both names, and an editor opens the file itself.
bool linkToOriginal(const fs::path& path, const Unit& unit, std::span<const std::string_view> lines) {
  const SourceInFiles found = findInFiles(unit);
  if (found.matches.empty()) return false;
  const SourceInFiles::Match& match = found.matches.front();
  const auto isBlank = [](std::string_view line) { return llvm::StringRef(line).trim().empty(); };
  if (match.isEmbedded || match.shift != 0 ||
      !std::ranges::all_of(lines.first(std::min(match.begin, lines.size())), isBlank) ||
      !std::ranges::all_of(lines.subspan(std::min(match.end, lines.size())), isBlank))
    return false;
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  fs::create_symlink(sourceRoot() / match.path, path, error);
  return fs::equivalent(sourceRoot() / match.path, path, error);
}

}  // namespace

// gdb looks for a file where its name says, then under the unit's folder by its whole path, then by its last part.
fs::path placeWithin(const fs::path& folder, const std::string& name) {
  const fs::path path = fs::path(name).lexically_normal().relative_path();
  return folder / (path.empty() || *path.begin() == ".." ? path.filename() : path);
}

fs::path copySources(const Unit& unit, const std::string& parent) {
  const fs::path folder = fs::absolute(parent) / shortName(digestOf(archive(unit)));
  for (const auto& [name, lines] : filesOf(unit)) {
    if (name == kSourceName && linkToOriginal(folder / name, unit, lines)) continue;
    std::string text;
    for (const std::string_view line : lines) text.append(line) += '\n';
    writeOnce(placeWithin(folder, name), text);
  }
  return folder;
}

}  // namespace weft
