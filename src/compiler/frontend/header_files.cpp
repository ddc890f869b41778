#include "compiler/frontend/header_files.hpp"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace weft::compiler {
namespace {

namespace fs = llvm::sys::fs;
namespace vfs = llvm::vfs;

constexpr llvm::StringLiteral kBaseHeader = "#pragma clang system_header\n"
#include "opencl_c_base.inc"
    ;
constexpr uint32_t kBaseHeaderIdentity = UINT32_MAX;
// The identity of a stored header that only records that its path leads to no file.
constexpr uint32_t kNoFile = UINT32_MAX;

// `..` stays, as only the disk knows where it leads from a symbolic link.
std::string withoutSingleDots(llvm::StringRef path) {
  llvm::SmallString<128> result(path);
  llvm::sys::path::remove_dots(result);
  return result.str().str();
}

// Where the path would lead if there were no symbolic links.
std::string withoutDots(llvm::StringRef path) {
  llvm::SmallString<128> result(path);
  llvm::sys::path::remove_dots(result, /*remove_dot_dot=*/true);
  return result.str().str();
}

vfs::Status makeStatus(const llvm::Twine& path, fs::file_type type, uint64_t identity, uint64_t size) {
  return {path, fs::UniqueID(static_cast<uint64_t>(type), identity), {}, 0, 0, size, type, fs::all_read};
}

class OpenHeader final : public vfs::File {
 public:
  OpenHeader(vfs::Status status, llvm::StringRef text) : status_(std::move(status)), text_(text) {}

  llvm::ErrorOr<vfs::Status> status() override { return status_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, int64_t, bool, bool) override {
    return llvm::MemoryBuffer::getMemBuffer(text_, name.str());
  }
  std::error_code close() override { return {}; }

 private:
  vfs::Status status_;
  llvm::StringRef text_;
};

}  // namespace

HeaderFiles::HeaderFiles(const std::vector<Header>& given, ReadFile disk) : disk_(disk) {
  const bool useDisk = static_cast<bool>(disk);
  for (const Header& header : given) {
    const auto [position, isNew] =
        entries_.try_emplace(useDisk ? withoutDots(header.path) : withoutSingleDots(header.path));
    if (!isNew || header.identity == kNoFile) continue;
    position->second = {.header = Header{position->first, header.text, header.identity}, .isEmbedded = useDisk};
    nextIdentity_ = std::max(nextIdentity_, header.identity + 1);
  }
}

std::vector<Header> HeaderFiles::usedHeaders() const {
  std::vector<Header> headers;
  for (const auto& [name, entry] : entries_) {
    if (entry.used) headers.push_back(*entry.header);
    if (entry.header || entry.sameAs) continue;
    // Without this, a later build would take the missing path for the header that its text names.
    if (const auto named = entries_.find(withoutDots(name)); named != entries_.end() && named->second.used)
      headers.push_back({name, "", kNoFile});
  }
  return headers;
}

void HeaderFiles::readFromDisk(const std::string& name, Entry& entry) {
  DiskFile file = disk_(name);
  entry.error = {file.error, std::generic_category()};
  if (entry.error) return;
  const uint32_t identity = diskIdentities_.try_emplace(file.identity, nextIdentity_++).first->second;
  entry.header = Header{name, std::move(file.text), identity};
}

// A path with `..` stands for the one that its text names, unless the disk says otherwise. That keeps one copy of a
// header for all its spellings, and lets embedded headers, which lie in no real directory, find each other.
HeaderFiles::Entry& HeaderFiles::entryOf(const std::string& name) {
  const auto [position, isNew] = entries_.try_emplace(name);
  Entry& entry = position->second;
  if (isNew && disk_) readFromDisk(name, entry);
  if (const std::string textual = withoutDots(name); isNew && textual != name) {
    Entry& named = entryOf(textual);
    const bool isSameFile = entry.header && named.header &&
                            (named.isEmbedded ? disk_(name).identity == disk_(textual).identity
                                              : entry.header->identity == named.header->identity);
    if (!disk_ || (entry.header ? isSameFile : named.isEmbedded)) entry = {.sameAs = &named};
  }
  return entry.sameAs ? *entry.sameAs : entry;
}

llvm::ErrorOr<HeaderFiles::Found> HeaderFiles::find(const std::string& path) {
  if (path == kBaseHeaderPath) return Found{kBaseHeader, kBaseHeaderIdentity};
  Entry& entry = entryOf(withoutSingleDots(path));
  if (!entry.header) return entry.error;
  entry.used = true;
  return Found{entry.header->text, entry.header->identity};
}

// Whatever is not a file passes for a directory, so there is no need to remember which directories existed.
llvm::ErrorOr<vfs::Status> HeaderFiles::status(const llvm::Twine& path) {
  if (const llvm::ErrorOr<Found> file = find(path.str()))
    return makeStatus(path, fs::file_type::regular_file, file->identity, file->text.size());
  return makeStatus(path, fs::file_type::directory_file, llvm::xxh3_64bits(withoutSingleDots(path.str())), 0);
}

llvm::ErrorOr<std::unique_ptr<vfs::File>> HeaderFiles::openFileForRead(const llvm::Twine& path) {
  const llvm::ErrorOr<Found> file = find(path.str());
  if (!file) return file.getError();
  return std::make_unique<OpenHeader>(makeStatus(path, fs::file_type::regular_file, file->identity, file->text.size()),
                                      file->text);
}

vfs::directory_iterator HeaderFiles::dir_begin(const llvm::Twine&, std::error_code& error) {
  error = std::make_error_code(std::errc::operation_not_supported);
  return {};
}

std::error_code HeaderFiles::setCurrentWorkingDirectory(const llvm::Twine&) {
  return std::make_error_code(std::errc::operation_not_supported);
}

// Relative paths stay relative, which keeps the builder's directory out of bitcode and binaries.
llvm::ErrorOr<std::string> HeaderFiles::getCurrentWorkingDirectory() const { return std::string("."); }

}  // namespace weft::compiler
