// Reads that were recorded on a GPU, in the text that benchmarks/gpu/recording.py writes and explains.
#pragma once

#include <CL/cl.h>
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace weft::test {

struct RecordedCase {
  using Words = std::array<uint32_t, 4>;

  bool has(const std::string& flag) const { return (',' + flags + ',').find(',' + flag + ',') != std::string::npos; }

  cl_addressing_mode addressing(size_t axis) const {
    static const std::map<std::string, cl_addressing_mode> kModes{{"clamp", CL_ADDRESS_CLAMP_TO_EDGE},
                                                                  {"border", CL_ADDRESS_CLAMP},
                                                                  {"wrap", CL_ADDRESS_REPEAT},
                                                                  {"mirror", CL_ADDRESS_MIRRORED_REPEAT}};
    return kModes.at(modes[axis]);
  }

  // Fills `bytes` with channels of `channelBytes`, of which `skipped` come before it in earlier levels.
  void fill(void* bytes, size_t size, size_t channelBytes, size_t skipped = 0) const {
    for (size_t i = 0; i < size / channelBytes; ++i) {
      auto word = static_cast<uint32_t>(skipped + i + 1);
      for (int round = 0; round < 3; ++round) {
        word *= 0x9e3779b1;
        word ^= word >> 15;
      }
      word = (word & mask) | base;
      std::memcpy(static_cast<char*>(bytes) + i * channelBytes, &word, channelBytes);
    }
  }

  // Weft does not imitate the sign of a filtered zero.
  void expectRecorded(const std::vector<Words>& actual) const {
    const bool floats = type.find("SIGNED") == std::string::npos;
    const auto plain = [&](uint32_t bits) { return floats && std::bit_cast<float>(bits) == 0 ? 0 : bits; };
    for (size_t i = 0; i < results.size(); ++i)
      for (size_t component = 0; component < results[i].size(); ++component)
        EXPECT_EQ(plain(actual[i][component]), plain(results[i][component]))
            << heading << ": read " << i << ", component " << component;
  }

  std::string heading;
  std::string api, shape, order, type;
  std::array<size_t, 3> size{};
  unsigned levels = 1;
  uint32_t mask = 0, base = 0;
  std::array<std::string, 3> modes;
  std::string flags;
  std::vector<uint32_t> border;
  std::vector<std::array<float, 12>> inputs;  // coordinates, the level of detail, and two gradients
  std::vector<std::vector<uint32_t>> results;
};

inline std::vector<uint32_t> remainingHex(std::istream& words) {
  std::vector<uint32_t> values;
  for (uint32_t value = 0; words >> std::hex >> value;) values.push_back(value);
  return values;
}

inline std::vector<RecordedCase> loadRecording(const char* path) {
  std::vector<RecordedCase> cases;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string word;
    if (line.starts_with("case ")) {
      RecordedCase& c = cases.emplace_back();
      c.heading = line;
      words >> word >> c.api >> c.shape >> c.order >> c.type >> c.size[0] >> c.size[1] >> c.size[2] >> c.levels >>
          std::hex >> c.mask >> c.base >> c.modes[0] >> c.modes[1] >> c.modes[2] >> c.flags;
      c.border = remainingHex(words);
    } else if (!line.starts_with('#')) {
      auto& numbers = cases.back().inputs.emplace_back();
      for (size_t i = 0; words >> word && word != "="; ++i) numbers.at(i) = std::stof(word);
      cases.back().results.push_back(remainingHex(words));
    }
  }
  return cases;
}

}  // namespace weft::test
