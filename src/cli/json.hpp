// Lenient readers for the JSON lines that the library writes: a process that is killed may leave half of one.
#pragma once

#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace weft::cli {

using Json = nlohmann::json;

// Empty unless the text is an object.
inline Json parseObject(std::string_view text) {
  Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return value.is_object() ? std::move(value) : Json::object();
}

// The objects among them.
inline std::vector<Json> parseLines(std::string_view text) {
  std::vector<Json> objects;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);)
    if (Json object = parseObject(line); !object.empty()) objects.push_back(std::move(object));
  return objects;
}

inline std::string textAt(const Json& object, const char* key) { return object.value(key, ""); }

inline Json arrayAt(const Json& object, const char* key) { return object.value(key, Json::array()); }

}  // namespace weft::cli
