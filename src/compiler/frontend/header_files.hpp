#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/compiler.hpp"

namespace weft::compiler {

// Where Clang finds the types and constants of OpenCL C. No disk has this file.
inline constexpr const char* kBaseHeaderPath = "/<weft>/opencl-c-base.h";

// The files that Clang sees. It keeps each header that it gives out, so that the build can be repeated without them.
class HeaderFiles final : public llvm::vfs::FileSystem {
 public:
  // `given` hides the disk's files of the same names. With no `disk` it is all there is.
  HeaderFiles(const std::vector<Header>& given, ReadFile disk);

  std::vector<Header> usedHeaders() const;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine& path, std::error_code& error) override;
  std::error_code setCurrentWorkingDirectory(const llvm::Twine& path) override;
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override;

 private:
  struct Entry {
    std::optional<Header> header;
    std::error_code error = std::make_error_code(std::errc::no_such_file_or_directory);  // why there is no header
    Entry* sameAs = nullptr;  // for a path with `..` that leads where its text says
    bool used = false;
    bool isEmbedded = false;
  };
  struct Found {
    llvm::StringRef text;
    uint32_t identity;
  };

  llvm::ErrorOr<Found> find(const std::string& path);
  Entry& entryOf(const std::string& name);
  void readFromDisk(const std::string& name, Entry& entry);

  std::map<std::string, Entry> entries_;
  std::map<std::array<uint64_t, 2>, uint32_t> diskIdentities_;
  uint32_t nextIdentity_ = 0;
  ReadFile disk_;
};

}  // namespace weft::compiler
