#include "cli/sarif.hpp"

#include <llvm/ADT/StringExtras.h>

#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "cli/json.hpp"
#include "core/version.hpp"

namespace weft::cli {
namespace {

using json::Array;
using json::Object;

// SARIF would read "[a](b)" as a link.
Object message(std::string text) {
  boost::replace_all(text, "](", "\\](");
  return Object{{"text", std::move(text)}};
}

std::string uriOf(llvm::StringRef path) {
  std::string uri = path.starts_with("/") ? "file://" : "";
  for (const char byte : path)
    uri += llvm::isAlnum(byte) || llvm::StringRef("/-._~").contains(byte)
               ? std::string(1, byte)
               : '%' + llvm::toHex(llvm::StringRef(&byte, 1));
  return uri;
}

// Clang counts bytes, and SARIF characters.
int64_t characterColumn(llvm::StringRef line, int64_t byteColumn) {
  return byteColumn - llvm::count_if(line.take_front(byteColumn - 1), [](char byte) { return (byte & 0xc0) == 0x80; });
}

// `place` is a finding, one of its calls or one of its notes.
Object locationOf(const Object& place) {
  Object location;
  if (const int64_t line = place.getInteger("line").value_or(0); line > 0) {
    const std::string source = textAt(place, "source");
    Object region{{"startLine", line}};
    if (const int64_t column = place.getInteger("column").value_or(0); column > 0)
      region["startColumn"] = characterColumn(source, column);
    Object physical{{"artifactLocation", Object{{"uri", uriOf(textAt(place, "file"))}}}, {"region", std::move(region)}};
    // The program may be only a string, so the line goes with the log.
    if (!source.empty()) physical["contextRegion"] = Object{{"startLine", line}, {"snippet", Object{{"text", source}}}};
    location["physicalLocation"] = std::move(physical);
  }
  for (const char* key : {"call", "kernel", "function"})
    if (const std::string name = textAt(place, key); !name.empty())
      location["logicalLocations"] = Array{Object{{"name", name}, {"kind", "function"}}};
  return location;
}

Object resultOf(const Object& finding) {
  Object properties;
  for (const char* key : {"kernel", "work_item", "other_work_item", "argument"})
    if (const json::Value* value = finding.get(key)) properties[key] = *value;
  Array related;
  for (const Object* note : objectsAt(finding, "notes")) {
    Object location = locationOf(*note);
    location["id"] = related.size();
    location["message"] = message(textAt(*note, "message"));
    related.push_back(std::move(location));
  }
  Object result{{"ruleId", textAt(finding, "kind")},
                {"level", "error"},
                {"message", message(textAt(finding, "message"))},
                {"locations", Array{locationOf(finding)}},
                {"relatedLocations", std::move(related)},
                {"occurrenceCount", finding.getInteger("count").value_or(1)},
                {"properties", std::move(properties)}};

  Array frames{Object{{"location", locationOf(finding)}}};
  for (const Object* call : objectsAt(finding, "calls")) frames.push_back(Object{{"location", locationOf(*call)}});
  if (frames.size() > 1) result["stacks"] = Array{Object{{"frames", std::move(frames)}}};
  return result;
}

}  // namespace

std::string sarifOf(std::string_view report) {
  Array results;
  Array rules;
  std::set<std::string> kinds;
  for (const llvm::StringRef line : llvm::split(report, '\n')) {
    const Object finding = parseObject(line);
    if (finding.empty()) continue;
    if (const auto [kind, isNew] = kinds.insert(textAt(finding, "kind")); isNew) rules.push_back(Object{{"id", *kind}});
    results.push_back(resultOf(finding));
  }
  Object driver{{"name", "Weft"}, {"version", std::string(version())}, {"rules", std::move(rules)}};
  Object run{{"tool", Object{{"driver", std::move(driver)}}},
             {"columnKind", "unicodeCodePoints"},
             {"results", std::move(results)}};
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream(stream, /*IndentSize=*/2)
      .value(Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Array{std::move(run)}}});
  return text + '\n';
}

}  // namespace weft::cli
