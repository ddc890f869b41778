#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>

namespace weft {

// A regular file of this user's, in a folder where others may have put anything: it follows no link and waits for no
// pipe. It is false if the path is anything else.
class OwnFile {
 public:
  OwnFile(const std::string& path, int flags)
      : OwnFile(open(path.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY, S_IRUSR | S_IWUSR)) {}
  // Takes over the descriptor, which may be -1.
  explicit OwnFile(int descriptor) : descriptor_(descriptor) {
    if (descriptor_ >= 0) fstat(descriptor_, &status_);
  }
  OwnFile(const OwnFile&) = delete;
  ~OwnFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  explicit operator bool() const { return S_ISREG(status_.st_mode) && status_.st_uid == geteuid(); }
  int descriptor() const { return descriptor_; }
  // As it was when it was opened.
  const struct stat& status() const { return status_; }

  // Each of these is true only if it moved all the bytes.
  bool read(std::string& bytes) const {
    return ::read(descriptor_, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  }
  bool write(std::string_view bytes) const {
    return ::write(descriptor_, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  }

 private:
  int descriptor_;
  struct stat status_{};
};

}  // namespace weft
