#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft {

// Machine code and its data, linked so that it runs at any multiple of kPageBytes once its pointers are filled in.
struct CodeImage {
  static constexpr uint64_t kPageBytes = 4096;  // the smallest that a system has

  // A 64-bit address within `bytes`.
  struct Pointer {
    uint64_t offset = 0;
    std::string symbol;  // of the runtime; empty for the start of the image
    int64_t addend = 0;
  };

  struct Section {
    std::string name;
    uint64_t offset = 0;
  };

  std::string bytes;
  uint64_t executableBytes = 0;  // whole pages of code and constants; the rest is writable
  uint64_t entry = 0;            // the offset of the KernelEntry
  std::vector<Pointer> pointers;

  // Only under Preset::Debuggable: the ELF file that it was linked from, and where that file's sections went.
  std::string object;
  std::vector<Section> sections;
};

}  // namespace weft
