#include "devices/cpu/jit/disk_cache.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/cache_names.hpp"
#include "core/text.hpp"
#include "devices/cpu/common/compiler_thread.hpp"

namespace weft::cpu {
namespace {

namespace fs = llvm::sys::fs;

constexpr uint64_t kMaxCacheBytes = uint64_t{1} << 30;
constexpr uint64_t kMaxEntries = 50'000;
constexpr uint64_t kMaxEntryBytes = kMaxCacheBytes / 8;
// Pruning lists the whole directory, so it waits until this much more has been written.
constexpr uint64_t kBytesBetweenPrunings = kMaxCacheBytes / 16;
constexpr uint64_t kBytesPerTallyMark = 16 << 10;
constexpr std::chrono::minutes kDraftLifetime{1};

// Ends `file`. LLVM treats an error that is left on a stream as fatal.
bool closeCleanly(llvm::raw_fd_ostream& file) {
  file.close();
  const bool clean = !file.has_error();
  file.clear_error();
  return clean;
}

// A write past the process's limit on file size would raise SIGXFSZ.
uint64_t largestEntry() {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < (1 << 20)) return 0;
  return std::min<uint64_t>(kMaxEntryBytes, limit.rlim_cur);
}

// What a process left when it was killed. Taking the draft of one that is only slow costs that one its entry.
void removeOldDrafts(const std::string& drafts) {
  const auto longAgo = std::chrono::system_clock::now() - kDraftLifetime;
  std::error_code error;
  for (fs::directory_iterator file(drafts, error), end; !error && file != end; file.increment(error))
    if (const auto status = file->status(); status && status->getLastModificationTime() < longAgo)
      unlink(file->path().c_str());
}

// Other processes see the whole file or none of it.
bool replaceFile(const std::string& path, const std::string& drafts, std::string_view bytes) {
  int descriptor = -1;
  // The name is not random, as LLVM's generator would reseed the host's rand().
  const std::string temporary = concat(drafts, '/', llvm::sys::path::filename(path), '.', gettid());
  if (fs::openFileForWrite(temporary, descriptor, fs::CD_CreateAlways, fs::OF_None, fs::owner_read | fs::owner_write))
    return false;
  llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
  file << bytes;
  if (closeCleanly(file) && !fs::rename(temporary, path)) return true;
  unlink(temporary.c_str());
  return false;
}

void prune(const std::string& directory) {
  llvm::CachePruningPolicy policy;
  policy.Interval = policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizeBytes = kMaxCacheBytes - kBytesBetweenPrunings;
  policy.MaxSizeFiles = kMaxEntries;
  llvm::consumeError(runOnCompilerThread([&] {
    llvm::pruneCache(directory, policy);
    return llvm::Error::success();
  }));
}

// The length of one file counts what all processes have written since the last pruning. Appending needs no lock.
void tally(const std::string& directory, uint64_t bytes) {
  const std::string path = directory + "/weft-tally";
  int descriptor = -1;
  if (fs::openFileForWrite(path, descriptor, fs::CD_OpenAlways, fs::OF_Append)) return;
  llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
  file << std::string(llvm::divideCeil(bytes, kBytesPerTallyMark), '|');
  const off_t marks = lseek(descriptor, 0, SEEK_CUR);
  if (closeCleanly(file) && marks * kBytesPerTallyMark >= kBytesBetweenPrunings && unlink(path.c_str()) == 0)
    prune(directory);
}

}  // namespace

std::string CacheEntry::path() const {
  return concat(settings().cacheDirectory, '/', kCacheEntryPrefix, llvm::toHex(archive(*key_), /*LowerCase=*/true));
}

std::optional<std::string> CacheEntry::read() const {
  if (!key_) return std::nullopt;
  fs::file_status status;
  if (fs::status(path(), status) || !fs::is_regular_file(status) || status.getSize() > kMaxEntryBytes)
    return std::nullopt;
  // Not mapped, or a file that shrinks meanwhile would raise a signal.
  const auto file = llvm::MemoryBuffer::getFile(path(), /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                                /*IsVolatile=*/true);
  Digest key;
  Digest checksum;
  std::string payload;
  if (!file || !unarchive((*file)->getBuffer(), key, checksum, payload) || key != *key_ ||
      checksum != digestOf(payload))
    return std::nullopt;
  return payload;
}

void CacheEntry::write(std::string_view payload) const {
  const std::string& directory = settings().cacheDirectory;
  const std::string bytes = archive(*key_, digestOf(payload), payload);
  const std::string drafts = directory + "/weft-drafts";
  if (bytes.size() > largestEntry() || fs::create_directories(drafts, /*IgnoreExisting=*/true, fs::owner_all)) return;
  removeOldDrafts(drafts);
  if (replaceFile(path(), drafts, bytes)) tally(directory, bytes.size());
}

}  // namespace weft::cpu
