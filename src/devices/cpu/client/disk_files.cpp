#include "devices/cpu/client/disk_files.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <memory>

#include "abi/program_limits.hpp"
#include "support/archive.hpp"

namespace weft::cpu {

DiskFile readDiskFile(const std::string& path) {
  // Devices and pipes count as missing: reading one might never end.
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {ENOENT};
  if (static_cast<uint64_t>(status.st_size) > kMaxSourceBytes) return {EFBIG};
  const std::unique_ptr<std::FILE, decltype(&std::fclose)> file(std::fopen(path.c_str(), "re"), std::fclose);
  if (!file) return {errno};
  std::string text(status.st_size, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (std::ferror(file.get())) return {errno};
  return {0, std::move(text), {status.st_dev, status.st_ino}};
}

DiskLookup DiskLookup::of(const std::string& path, const DiskFile& file) {
  return {path, digestOf(archive(file.error, digestOf(file.text)))};
}

}  // namespace weft::cpu
