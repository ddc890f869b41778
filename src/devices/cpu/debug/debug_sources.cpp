#include "devices/cpu/debug/debug_sources.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "core/archive.hpp"
#include "core/log.hpp"
#include "devices/cpu/frontend/frontend.hpp"
#include "devices/cpu/frontend/source_lines.hpp"

namespace weft::cpu {
namespace {

namespace fs = std::filesystem;

// A #line directive can name any number, and the lines before it would have to be written.
constexpr uint32_t kMaxLineNumber = 1 << 22;

// Applications often paste their files into one string, with a #line before each. This takes them apart again.
std::map<std::string, std::vector<llvm::StringRef>> filesOf(const Unit& unit) {
  std::map<std::string, std::vector<llvm::StringRef>> files;
  forEachSourceLine(unit, [&](const SourceLine& line) {
    if (line.number == 0 || line.number > kMaxLineNumber) return true;
    std::vector<llvm::StringRef>& lines = files[std::string(line.file)];
    lines.resize(std::max<size_t>(lines.size(), line.number));
    if (!line.text.empty()) lines[line.number - 1] = line.text;
    return true;
  });
  return files;
}

// gdb looks for a file where its name says, then under the unit's folder by its whole path, then by its last part.
fs::path placeWithin(const fs::path& folder, const std::string& name) {
  const fs::path path = fs::path(name).lexically_normal().relative_path();
  return folder / (path.empty() || *path.begin() == ".." ? path.filename() : path);
}

// A folder is named for its contents, so a file that exists is left alone: gdb would warn of a newer one. Without the
// file, all but listing still works.
void writeOnce(const fs::path& path, const std::string& text) {
  std::error_code error;
  if (fs::file_size(path, error) == text.size()) return;
  fs::create_directories(path.parent_path(), error);
  if (!error && !(std::ofstream(path, std::ios::binary) << text << std::flush))
    error.assign(errno, std::generic_category());
  if (error) logLine(concat("cannot write ", path.string(), ": ", error.message()));
}

}  // namespace

llvm::Expected<std::unique_ptr<llvm::Module>> rebuildForDebugger(const ProgramContents& program,
                                                                 llvm::LLVMContext& context) {
  std::vector<std::string> folders;
  for (const Unit& unit : program.units) {
    const fs::path folder =
        fs::absolute(settings().debugDirectory) / llvm::utohexstr(digestOf(archive(unit))[0], /*LowerCase=*/true);
    for (const auto& [name, lines] : filesOf(unit))
      writeOnce(placeWithin(folder, name), llvm::join(lines, "\n") + '\n');
    folders.push_back(folder);
  }
  FrontendResult result = recompileWithDebugInfo(program.units, folders);
  if (!result.succeeded()) return llvm::createStringError(result.log);
  return llvm::parseBitcodeFile(llvm::MemoryBufferRef(result.contents.compiled.bitcode, kSourceName), context);
}

}  // namespace weft::cpu
