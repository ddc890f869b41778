// Each of these throws with the path and the reason if it fails.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <string_view>

namespace weft::cli {

std::string readFile(const std::string& path);
void forEachLine(const std::string& path, const std::function<void(std::string_view)>& visit);

void writeFile(const std::string& path, const std::function<void(std::FILE*)>& write, const char* mode = "we");
void writeFile(const std::string& path, std::string_view bytes, const char* mode = "we");
// Changes nothing. For finding out before an application has run, and not after.
void requireWritable(const std::string& path);

void makeFolder(const std::string& path);

// For a setting, since the application may change its working directory.
std::string absolutePath(const std::string& path);

// An empty file, removed with this object.
class TemporaryFile {
 public:
  TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile() { std::remove(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// The same for a folder, and all that it comes to hold.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace weft::cli
