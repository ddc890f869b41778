// A SPIR-V module, cut into instructions. The library needs no more of it than its specialization constants.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

struct InvalidSpirv : std::runtime_error {
  using runtime_error::runtime_error;
};

// Whether the bytes start as a module does, in either byte order. No OpenCL C source can.
bool isSpirv(std::string_view bytes);

class SpirvModule {
 public:
  static constexpr size_t kHeaderWords = 5;

  // Checks the header and each instruction's length, and throws InvalidSpirv.
  explicit SpirvModule(std::string_view bytes);

  // In the host's byte order, as all below.
  std::string_view bytes() const;
  std::span<const uint32_t> header() const { return std::span(words_).first(kHeaderWords); }
  size_t size() const { return starts_.size(); }
  // The first word holds the opcode and the length.
  std::span<const uint32_t> instruction(size_t index) const {
    return std::span(words_).subspan(starts_[index], words_[starts_[index]] >> 16);
  }

  // In bytes, of the constant with this SpecId; 0 if there is none.
  size_t constantSize(uint32_t specId) const;
  // Makes the value, which has that size, the constant's default.
  void specialize(uint32_t specId, const void* value);

 private:
  struct Constant {
    uint32_t specId;
    uint32_t start;
    uint32_t bytes;
  };

  void findConstants();
  std::span<const Constant> constantsWith(uint32_t specId) const;

  std::vector<uint32_t> words_;
  std::vector<uint32_t> starts_;
  std::vector<Constant> constants_;  // by SpecId
};

}  // namespace weft
