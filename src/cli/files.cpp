#include "cli/files.hpp"

#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot(const std::string& what, int reason = errno) {
  throw std::system_error(reason, std::generic_category(), "cannot " + what);
}

}  // namespace

std::string readFile(const std::string& path) {
  // A device such as /dev/zero has no end.
  if (fs::is_character_file(path)) throw std::runtime_error("cannot read " + path + ": it is a device");
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 1 << 16> block; file.read(block.data(), block.size()) || file.gcount() > 0;)
    bytes.append(block.data(), file.gcount());
  if (!file.eof()) cannot("read " + path);
  return bytes;
}

void forEachLine(const std::string& path, const std::function<void(std::string_view)>& visit) {
  std::ifstream file(path, std::ios::binary);
  for (std::string line; std::getline(file, line);) visit(line);
  if (!file.eof()) cannot("read " + path);
}

void writeFile(const std::string& path, const std::function<void(std::FILE*)>& write, const char* mode) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (!file) cannot("write " + path);
  write(file);
  const bool failed = std::ferror(file) != 0;
  if (std::fclose(file) != 0 || failed) cannot("write " + path);
}

void writeFile(const std::string& path, std::string_view bytes, const char* mode) {
  writeFile(path, [&](std::FILE* file) { std::fwrite(bytes.data(), 1, bytes.size(), file); }, mode);
}

void requireWritable(const std::string& path) {
  if (fs::is_directory(path)) cannot("write " + path, EISDIR);
  const fs::path tested = fs::exists(path) ? fs::path(path) : fs::absolute(path).parent_path() / ".";
  if (access(tested.c_str(), W_OK) != 0) cannot("write " + path);
}

void makeFolder(const std::string& path) {
  if (std::error_code error; fs::create_directories(path, error), error) cannot("create " + path, error.value());
}

std::string absolutePath(const std::string& path) { return fs::absolute(path); }

TemporaryFile::TemporaryFile() : path_(fs::absolute(fs::temp_directory_path()) / "weft-XXXXXX") {
  const int descriptor = mkstemp(path_.data());
  if (descriptor < 0) cannot("create " + path_);
  close(descriptor);
}

TemporaryFolder::TemporaryFolder() : path_(fs::absolute(fs::temp_directory_path()) / "weft-XXXXXX") {
  if (!mkdtemp(path_.data())) cannot("create " + path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace weft::cli
