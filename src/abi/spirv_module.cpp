#include "abi/spirv_module.hpp"

#include <algorithm>
#include <cstring>
#include <spirv/unified1/spirv.hpp11>
#include <unordered_map>

#include "abi/program_limits.hpp"
#include "support/text.hpp"

namespace weft {
namespace {

constexpr uint32_t kNewestVersion = 0x010600;
// The specification's own limit.
constexpr uint32_t kMaxIdBound = 0x3fffff;

spv::Op opcodeOf(uint32_t firstWord) { return static_cast<spv::Op>(firstWord & spv::OpCodeMask); }

}  // namespace

bool isSpirv(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

SpirvModule::SpirvModule(std::string_view bytes) {
  if (!isSpirv(bytes)) throw InvalidSpirv("this is not a SPIR-V module: it does not start with the magic number");
  if (bytes.size() > kMaxSourceBytes)
    throw InvalidSpirv(concat("the SPIR-V module has ", bytes.size(), " bytes; the limit is ", kMaxSourceBytes));
  if (bytes.size() % sizeof(uint32_t) != 0 || bytes.size() <= kHeaderWords * sizeof(uint32_t))
    throw InvalidSpirv(
        concat("the SPIR-V module is cut short: ", bytes.size(), " bytes are not a header and whole words"));
  words_.resize(bytes.size() / sizeof(uint32_t));
  std::memcpy(words_.data(), bytes.data(), bytes.size());
  if (words_[0] != spv::MagicNumber)
    for (uint32_t& word : words_) word = __builtin_bswap32(word);
  if (const uint32_t version = words_[1]; version >> 16 != 1 || version > kNewestVersion)
    throw InvalidSpirv(concat("the module is SPIR-V ", version >> 16, '.', version >> 8 & 0xff,
                              "; CL_DEVICE_IL_VERSION lists the versions that the device reads"));
  if (words_[3] > kMaxIdBound)
    throw InvalidSpirv(concat("the SPIR-V module's ids go up to ", words_[3], "; the limit is ", kMaxIdBound));

  for (size_t start = kHeaderWords; start < words_.size(); start += words_[start] >> 16) {
    if (const size_t length = words_[start] >> 16; length == 0 || length > words_.size() - start)
      throw InvalidSpirv(concat("the SPIR-V module is damaged or cut short: instruction ", starts_.size() + 1,
                                " claims ", length, " words, and ", words_.size() - start, " are left"));
    starts_.push_back(start);
  }
  findConstants();
}

std::string_view SpirvModule::bytes() const {
  return {reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(uint32_t)};
}

// Decorations come before types, and those before constants.
void SpirvModule::findConstants() {
  using enum spv::Op;
  std::unordered_map<uint32_t, uint32_t> specIds;
  std::unordered_map<uint32_t, uint32_t> typeBytes;
  for (size_t index = 0; index < size(); ++index) {
    const std::span<const uint32_t> words = instruction(index);
    const spv::Op opcode = opcodeOf(words[0]);
    if (words.size() < 3) continue;
    if (opcode == OpDecorate && words.size() == 4 && spv::Decoration{words[2]} == spv::Decoration::SpecId)
      specIds[words[1]] = words[3];
    if (opcode == OpTypeInt || opcode == OpTypeFloat) typeBytes[words[1]] = words[2] / 8;
    const bool isBoolean = opcode == OpSpecConstantTrue || opcode == OpSpecConstantFalse;
    if ((!isBoolean && opcode != OpSpecConstant) || !specIds.contains(words[2])) continue;
    const uint32_t bytes = isBoolean ? 1 : typeBytes[words[1]];
    if (isBoolean || bytes <= words.subspan(3).size_bytes())
      constants_.push_back({specIds[words[2]], starts_[index], bytes});
  }
  std::ranges::sort(constants_, {},
                    [](const Constant& constant) { return std::pair(constant.specId, constant.start); });
}

std::span<const SpirvModule::Constant> SpirvModule::constantsWith(uint32_t specId) const {
  return std::ranges::equal_range(constants_, specId, {}, &Constant::specId);
}

size_t SpirvModule::constantSize(uint32_t specId) const {
  const std::span<const Constant> constants = constantsWith(specId);
  return constants.empty() ? 0 : constants.front().bytes;
}

void SpirvModule::specialize(uint32_t specId, const void* value) {
  using enum spv::Op;
  for (const Constant& constant : constantsWith(specId)) {
    uint32_t& first = words_[constant.start];
    if (constant.bytes != constantSize(specId)) continue;
    if (opcodeOf(first) == OpSpecConstant) {
      std::memcpy(&first + 3, value, constant.bytes);
    } else {
      const spv::Op truth = *static_cast<const uint8_t*>(value) != 0 ? OpSpecConstantTrue : OpSpecConstantFalse;
      first = (first & ~spv::OpCodeMask) | static_cast<uint32_t>(truth);
    }
  }
}

}  // namespace weft
