#include "devices/cpu/debug/debug_sources.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>

#include <filesystem>
#include <fstream>

#include "core/archive.hpp"
#include "core/settings.hpp"
#include "devices/cpu/frontend/frontend.hpp"

namespace weft::cpu {
namespace {

namespace fs = std::filesystem;

// gdb looks for a file where its name says, then under the unit's folder by its whole path, then by its last part.
fs::path placeWithin(const fs::path& folder, const std::string& name) {
  const fs::path path = fs::path(name).lexically_normal().relative_path();
  return folder / (path.empty() || *path.begin() == ".." ? path.filename() : path);
}

// A folder is named for its contents, so a file that exists is left alone: gdb would warn of a newer one.
llvm::Error writeOnce(const fs::path& path, const std::string& text) {
  std::error_code error;
  if (fs::file_size(path, error) == text.size()) return llvm::Error::success();
  fs::create_directories(path.parent_path(), error);
  if (!error && !(std::ofstream(path, std::ios::binary) << text << std::flush))
    error.assign(errno, std::generic_category());
  return error ? llvm::createStringError("cannot write " + path.string() + ": " + error.message())
               : llvm::Error::success();
}

}  // namespace

llvm::Expected<std::unique_ptr<llvm::Module>> rebuildForDebugger(const ProgramContents& program,
                                                                 llvm::LLVMContext& context) {
  std::vector<std::string> folders;
  for (const Unit& unit : program.units) {
    const fs::path folder =
        fs::absolute(settings().debugDirectory) / llvm::utohexstr(digestOf(archive(unit))[0], /*LowerCase=*/true);
    for (const Header& header : unit.headers)
      if (llvm::Error error = writeOnce(placeWithin(folder, header.path), header.text)) return error;
    if (llvm::Error error = writeOnce(folder / kSourceName, unit.source)) return error;
    folders.push_back(folder);
  }
  FrontendResult result = recompileWithDebugInfo(program.units, folders);
  if (!result.succeeded()) return llvm::createStringError(result.log);
  return llvm::parseBitcodeFile(llvm::MemoryBufferRef(result.contents.compiled.bitcode, kSourceName), context);
}

}  // namespace weft::cpu
