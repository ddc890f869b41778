// Headers are read here, for the compiler: with the application's working directory, descriptors and rights.
#pragma once

#include "abi/requests.hpp"

namespace weft::cpu {

DiskFile readDiskFile(const std::string& path);

// What the disk answered for a path. A build would go the same way for as long as all its answers stay the same.
struct DiskLookup {
  std::string path;
  Digest answer{};

  static DiskLookup of(const std::string& path, const DiskFile& file);
  bool stillHolds() const { return of(path, readDiskFile(path)).answer == answer; }
};

}  // namespace weft::cpu
