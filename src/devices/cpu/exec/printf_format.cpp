#include "devices/cpu/exec/printf_format.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>
#include <optional>

#include "support/plain_locale.hpp"

namespace weft::cpu {
namespace {

constexpr int kMaxField = 65535;  // for a width or a precision

// %[flags][width][.precision][vN][length]specifier
struct Conversion {
  std::string_view flags;
  int width = 0;
  int precision = -1;
  int components = 1;
  std::string_view length;
  char specifier = 0;

  bool isOneOf(std::string_view specifiers) const { return specifiers.find(specifier) != std::string_view::npos; }
};

std::string_view takeWhile(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, char character) {
  if (!text.starts_with(character)) return false;
  text.remove_prefix(1);
  return true;
}

// No digits read as 0, and too many as more than kMaxField.
int takeNumber(std::string_view& text) {
  const std::string_view digits = takeWhile(text, "0123456789");
  int number = digits.empty() ? 0 : kMaxField + 1;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

Conversion takeConversion(std::string_view& text) {
  Conversion conversion;
  conversion.flags = takeWhile(text, "-+ #0");
  conversion.width = takeNumber(text);
  if (take(text, '.')) conversion.precision = takeNumber(text);
  if (take(text, 'v')) conversion.components = takeNumber(text);
  conversion.length = takeWhile(text, "hlzt");
  if (!text.empty()) {
    conversion.specifier = text.front();
    text.remove_prefix(1);
  }
  return conversion;
}

// C's ll, z and t are not OpenCL 1.2, but people use them and they can only mean one thing.
std::optional<unsigned> integerBits(std::string_view length) {
  if (length == "hh") return 8;
  if (length == "h") return 16;
  if (length.empty() || length == "hl") return 32;
  if (length == "l" || length == "ll" || length == "z" || length == "t") return 64;
  return std::nullopt;
}

bool fits(const Conversion& conversion, const PrintfArgument& argument) {
  if (conversion.width > kMaxField || conversion.precision > kMaxField || !integerBits(conversion.length) ||
      conversion.components != argument.components)
    return false;
  switch (argument.kind) {
    case PrintfArgument::kInteger: return conversion.isOneOf("diouxXcp");
    case PrintfArgument::kReal: return conversion.isOneOf("fFeEgGaA");
    case PrintfArgument::kPointer: return conversion.isOneOf("diouxXps");
    default: return false;
  }
}

template <class T>
void appendWithC(std::string& text, const Conversion& conversion, std::string_view length, T value) {
  std::string format = "%";
  format.append(conversion.flags).append("*.*").append(length).push_back(conversion.specifier);
  const auto print = [&](char* to, size_t room) {
    return static_cast<size_t>(
        std::max(0, std::snprintf(to, room, format.c_str(), conversion.width, conversion.precision, value)));
  };
  constexpr size_t kUsualSize = 48;
  const size_t start = text.size();
  text.resize(start + kUsualSize);
  const size_t size = print(&text[start], kUsualSize + 1);
  text.resize(start + size);
  if (size > kUsualSize) print(&text[start], size + 1);
}

void appendValue(std::string& text, const Conversion& conversion, const PrintfArgument& argument, uint64_t word) {
  if (argument.kind == PrintfArgument::kReal) return appendWithC(text, conversion, "", std::bit_cast<double>(word));
  if (conversion.specifier == 'c') return appendWithC(text, conversion, "", static_cast<int>(word & 0xff));
  if (conversion.specifier == 'p') return appendWithC(text, conversion, "", std::bit_cast<const void*>(word));
  if (conversion.specifier == 's')
    return appendWithC(text, conversion, "", word ? std::bit_cast<const char*>(word) : "(null)");

  // A scalar was promoted, so the length says how much of it counts. A vector keeps its own type.
  const unsigned bits =
      argument.components > 1 ? argument.bits : std::min<unsigned>(argument.bits, *integerBits(conversion.length));
  const unsigned unused = 64 - bits;
  if (conversion.isOneOf("di"))
    appendWithC(text, conversion, "l", static_cast<int64_t>(word << unused) >> unused);
  else
    appendWithC(text, conversion, "l", word << unused >> unused);
}

}  // namespace

FormattedText formatPrintf(std::string_view format, const PrintfArgument* arguments, const uint64_t* values,
                           size_t limit) {
  const PlainLocale locale;
  FormattedText result;
  while (!format.empty() && result.text.size() <= limit) {
    const std::string_view start = format;
    if (!take(format, '%')) {
      result.text += format.substr(0, format.find('%'));
      format.remove_prefix(std::min(format.find('%'), format.size()));
      continue;
    }
    const Conversion conversion = takeConversion(format);
    if (conversion.specifier == '%') {
      result.text += '%';
      continue;
    }
    if (fits(conversion, *arguments)) {
      for (unsigned component = 0; component < arguments->components; ++component) {
        if (component > 0) result.text += ',';
        appendValue(result.text, conversion, *arguments, values[component]);
      }
    } else {
      result.text += start.substr(0, start.size() - format.size());
      result.valid = false;
    }
    values += arguments->components;
    if (arguments->kind != PrintfArgument::kEnd) ++arguments;
  }
  return result;
}

}  // namespace weft::cpu
