// Lenient readers for the JSON lines that the library writes: a process that is killed may leave half of one.
#pragma once

#include <llvm/Support/JSON.h>

namespace weft::cli {

namespace json = llvm::json;

// Empty unless the text is an object.
inline json::Object parseObject(std::string_view text) {
  std::optional<json::Value> value = llvm::expectedToOptional(json::parse(text));
  return value && value->getAsObject() ? std::move(*value->getAsObject()) : json::Object();
}

inline std::string textAt(const json::Object& object, llvm::StringRef key) {
  return object.getString(key).value_or("").str();
}

inline std::vector<const json::Object*> objectsAt(const json::Object& object, llvm::StringRef key) {
  std::vector<const json::Object*> objects;
  if (const json::Array* elements = object.getArray(key))
    for (const json::Value& element : *elements)
      if (element.getAsObject()) objects.push_back(element.getAsObject());
  return objects;
}

}  // namespace weft::cli
