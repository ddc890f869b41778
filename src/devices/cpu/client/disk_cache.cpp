#include "devices/cpu/client/disk_cache.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "core/cache_files.hpp"
#include "support/own_file.hpp"
#include "support/text.hpp"

namespace weft::cpu {
namespace {

namespace fs = std::filesystem;

static_assert(sizeof(Digest) == kCacheKeyBytes);

constexpr uint64_t kMaxCacheBytes = uint64_t{1} << 30;
constexpr uint64_t kMaxEntries = 50'000;
constexpr uint64_t kMaxEntryBytes = kMaxCacheBytes / 8;
// Pruning looks at every entry, so it waits until this much more has been written.
constexpr uint64_t kBytesBetweenPrunings = kMaxCacheBytes / 16;
constexpr uint64_t kBytesPerTallyMark = 16 << 10;
constexpr std::time_t kDraftLifetimeSeconds = 60;

// A write past the process's limit on file size would raise SIGXFSZ.
uint64_t largestEntry() {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < (1 << 20)) return 0;
  return std::min<uint64_t>(kMaxEntryBytes, limit.rlim_cur);
}

// Unlike fs::create_directories, this keeps other users out of the folders that it makes.
void makePrivateFolders(const fs::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT || !folder.has_relative_path()) return;
  makePrivateFolders(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
}

// What a process left when it was killed. Taking the draft of one that is only slow costs that one its entry.
void removeOldDrafts(const std::string& drafts) {
  const std::time_t longAgo = std::time(nullptr) - kDraftLifetimeSeconds;
  std::error_code error;
  for (fs::directory_iterator next(drafts, error), end; !error && next != end; next.increment(error)) {
    const fs::path& path = next->path();
    if (!path.has_extension() || !isCacheEntryName(path.stem().native())) continue;
    if (const OwnFile draft(path, O_RDONLY); draft && draft.status().st_mtime < longAgo) unlink(path.c_str());
  }
}

// Other processes see the whole file or none of it. Only its owner can read or write it.
bool replaceFile(const fs::path& path, const std::string& drafts, std::string_view bytes) {
  std::string draftPath = concat(drafts, '/', path.filename().native(), ".XXXXXX");
  const OwnFile draft(mkostemp(draftPath.data(), O_CLOEXEC));
  if (draft.descriptor() < 0) return false;
  if (draft && draft.write(bytes) && std::rename(draftPath.c_str(), path.c_str()) == 0) return true;
  unlink(draftPath.c_str());
  return false;
}

void prune(const std::string& directory) {
  std::error_code ignored;
  std::vector<CacheFile> entries = listCacheEntries(directory, ignored);
  std::ranges::sort(entries, std::greater(), &CacheFile::lastUsed);
  uint64_t bytes = 0;
  for (size_t rank = 0; rank < entries.size(); ++rank) {
    bytes += entries[rank].bytes;
    if (rank >= kMaxEntries || bytes > kMaxCacheBytes - kBytesBetweenPrunings) unlink(entries[rank].path.c_str());
  }
}

// The length of one file counts what all processes have written since the last pruning. Appending needs no lock.
void tally(const std::string& directory, uint64_t bytes) {
  const std::string path = directory + "/weft-tally";
  const OwnFile file(path, O_WRONLY | O_CREAT | O_APPEND);
  if (!file) return;
  const uint64_t marks = (bytes + kBytesPerTallyMark - 1) / kBytesPerTallyMark;
  if ((file.status().st_size + marks) * kBytesPerTallyMark < kBytesBetweenPrunings)
    file.write(std::string(marks, '|'));
  else if (unlink(path.c_str()) == 0)
    prune(directory);
}

// Many file systems do not record reads by themselves.
void markUsed(const OwnFile& entry) {
  const timespec accessAndChange[] = {{.tv_sec = 0, .tv_nsec = UTIME_NOW}, {.tv_sec = 0, .tv_nsec = UTIME_OMIT}};
  futimens(entry.descriptor(), accessAndChange);
}

}  // namespace

std::string CacheEntry::path() const { return concat(settings().cacheDirectory, '/', cacheEntryName(archive(*key_))); }

std::optional<std::string> CacheEntry::read() const {
  if (!key_) return std::nullopt;
  // An entry is machine code that Weft will run, so nobody else may have had a hand in it.
  const OwnFile file(path(), O_RDONLY);
  const auto size = static_cast<uint64_t>(file.status().st_size);
  if (!file || (file.status().st_mode & (S_IWGRP | S_IWOTH)) || size > kMaxEntryBytes) return std::nullopt;
  // Not mapped, or a file that shrinks meanwhile would raise a signal.
  std::string bytes(size, '\0');
  Digest key;
  Digest checksum;
  std::string payload;
  if (!file.read(bytes) || !unarchive(bytes, key, checksum, payload) || key != *key_ || checksum != digestOf(payload))
    return std::nullopt;
  markUsed(file);
  return payload;
}

void CacheEntry::write(std::string_view payload) const {
  const std::string& directory = settings().cacheDirectory;
  if (payload.size() > largestEntry()) return;
  const std::string bytes = archive(*key_, digestOf(payload), payload);
  if (bytes.size() > largestEntry()) return;
  const std::string drafts = directory + "/weft-drafts";
  makePrivateFolders(drafts);
  removeOldDrafts(drafts);
  if (replaceFile(path(), drafts, bytes)) tally(directory, bytes.size());
}

}  // namespace weft::cpu
