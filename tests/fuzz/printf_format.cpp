// A kernel's call of printf. The input is the format, a zero, and nine bytes for each argument: its type and its value.
#include "devices/cpu/exec/printf_format.hpp"

#include <array>
#include <bit>

#include "fuzz/support.hpp"
#include "fuzz/target.hpp"
#include "support/archive.hpp"

namespace weft::fuzz {
namespace {

constexpr size_t kLimit = 256;
// Each of 16 components may have the greatest precision, after the digits of the greatest double.
constexpr size_t kMaxConversionBytes = 16 * (65535 + 320);

// A type's low two bits are its kind, the next two its size, and the rest its components.
constexpr uint8_t kInt = 0x08, kChar4 = 0x30, kDouble = 0x0d, kFloat2 = 0x19, kString = 0x02, kStruct = 0x03;

PrintfArgument describe(uint8_t type) {
  constexpr std::array<uint8_t, 6> kComponents{1, 2, 3, 4, 8, 16};
  const auto kind = static_cast<PrintfArgument::Kind>(PrintfArgument::kInteger + type % 4);
  if (kind == PrintfArgument::kOther) return {kind, 0, 0};
  if (kind == PrintfArgument::kPointer) return {kind, 1, 64};
  return {kind, kComponents[(type >> 4) % kComponents.size()], static_cast<uint8_t>(8 << (type >> 2) % 4)};
}

std::string call(const std::string& format, std::initializer_list<uint8_t> types) {
  std::string input = format + '\0';
  for (const uint8_t type : types) input += archive(type, -1.5e10 / 7);
  return input;
}

}  // namespace

std::vector<Sample> samples() {
  return {{"integers", true, call("%d %+5i %#llx %-08.3hho %c %%", {kInt, kInt, kInt, kInt, kInt})},
          {"reals", true, call("%f %10.2e %#G % a", {kDouble, kDouble, kDouble, kDouble})},
          {"vectors", true, call("%v4hhu %5.1v2hlf", {kChar4, kFloat2})},
          {"pointers", true, call("%s %-9.2s %p %lx", {kString, kString, kString, kString})},
          {"too-few", false, call("%d %s %v16f", {kInt})},
          {"mismatched", false, call("%s %f %v2d %d", {kInt, kInt, kChar4, kStruct})},
          {"writes-memory", false, call("%n", {kString})},
          {"too-wide", false, call("%99999999999d %.65536f %*d %", {kInt, kDouble, kInt})}};
}

bool accepts(std::string_view input) {
  const std::string format(input.substr(0, input.find('\0')));
  ArchiveReader reader(input.substr(std::min(format.size() + 1, input.size())));
  std::vector<PrintfArgument> arguments;
  std::vector<uint64_t> values;
  uint8_t type = 0;
  for (uint64_t word = 0; reader.read(type, word);) {
    const PrintfArgument argument = arguments.emplace_back(describe(type));
    // What a pointer points to is the kernel's affair.
    if (argument.kind == PrintfArgument::kPointer && word != 0) word = std::bit_cast<uint64_t>(&"a string"[word % 8]);
    values.insert(values.end(), argument.components, word);
  }
  arguments.push_back({PrintfArgument::kEnd, 0, 0});

  // Copies have no spare room, in which a read past the end could hide.
  const cpu::FormattedText result =
      cpu::formatPrintf(format, std::vector(arguments).data(), std::vector(values).data(), kLimit);
  require(result.text.size() <= kLimit + format.size() + kMaxConversionBytes, "formatting stops at the limit");
  require(result.text.starts_with(format.substr(0, format.find('%'))), "plain text is copied");
  require(result.valid || result.text.find('%') != std::string::npos, "a bad conversion is copied");
  return result.valid;
}

}  // namespace weft::fuzz
