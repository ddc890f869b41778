#include "devices/cpu/frontend/header_files.hpp"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "devices/cpu/frontend/limits.hpp"

namespace weft::cpu {
namespace {

namespace fs = llvm::sys::fs;
namespace vfs = llvm::vfs;

constexpr llvm::StringLiteral kBaseHeader =
    "#pragma clang system_header\n"
#include "opencl_c_base.inc"
    // Clang's own, which has the same bits, is no constant expression.
    "\n#undef NAN\n#define NAN __builtin_nanf(\"0x3fffff\")\n";
constexpr uint32_t kBaseHeaderIdentity = UINT32_MAX;
// That of a stored header which says that its path leads to no file.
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

// Devices and pipes count as missing: reading one might never end.
llvm::ErrorOr<std::string> readRegularFile(const std::string& path, fs::file_status& status) {
  if (fs::status(path, status) || !fs::is_regular_file(status))
    return std::make_error_code(std::errc::no_such_file_or_directory);
  if (status.getSize() > kMaxSourceBytes) return std::make_error_code(std::errc::file_too_large);
  // Not mapped, or a file that shrinks meanwhile would raise a signal.
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                            /*IsVolatile=*/true);
  if (!buffer) return buffer.getError();
  return (*buffer)->getBuffer().str();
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

bool DiskLookup::stillHolds() const {
  fs::file_status status;
  const llvm::ErrorOr<std::string> now = readRegularFile(path, status);
  if (now) return digestOf(*now) == contents;
  return contents == Digest{} && now.getError() == std::errc::no_such_file_or_directory;
}

HeaderFiles::HeaderFiles(const std::vector<Header>& given, bool useDisk) : useDisk_(useDisk) {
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
  fs::file_status status;
  llvm::ErrorOr<std::string> text = readRegularFile(name, status);
  diskLookups_.push_back({name, text ? digestOf(*text) : Digest{}});
  entry.error = text.getError();
  if (!text) return;
  const uint32_t identity = diskIdentities_.try_emplace(status.getUniqueID(), nextIdentity_++).first->second;
  entry.header = Header{name, std::move(*text), identity};
}

// A path with `..` stands for the one that its text names, unless the disk says otherwise. That keeps one copy of a
// header for all its spellings, and lets embedded headers, which lie in no real directory, find each other.
HeaderFiles::Entry& HeaderFiles::entryOf(const std::string& name) {
  const auto [position, isNew] = entries_.try_emplace(name);
  Entry& entry = position->second;
  if (isNew && useDisk_) readFromDisk(name, entry);
  if (const std::string textual = withoutDots(name); isNew && textual != name) {
    Entry& named = entryOf(textual);
    if (!useDisk_ || (entry.header ? fs::equivalent(name, textual) : named.isEmbedded)) entry = {.sameAs = &named};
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

}  // namespace weft::cpu
