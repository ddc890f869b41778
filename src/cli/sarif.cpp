#include "cli/sarif.hpp"

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <locale>
#include <set>
#include <sstream>

#include "cli/json.hpp"
#include "core/version.hpp"

namespace weft::cli {
namespace {

// SARIF would read "[a](b)" as a link.
Json message(std::string text) {
  boost::replace_all(text, "](", "\\](");
  return Json{{"text", std::move(text)}};
}

std::string uriOf(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char byte : path) {
    if (std::isalnum(byte, std::locale::classic()) || std::string_view("/-._~").find(byte) != std::string_view::npos)
      uri += byte;
    else
      uri += '%' + boost::algorithm::hex(std::string(1, byte));
  }
  return uri;
}

// Clang counts bytes, and SARIF characters.
int64_t characterColumn(std::string_view line, int64_t byteColumn) {
  return byteColumn -
         std::ranges::count_if(line.substr(0, byteColumn - 1), [](char byte) { return (byte & 0xc0) == 0x80; });
}

// `place` is a finding, one of its calls or one of its notes.
Json locationOf(const Json& place) {
  Json location = Json::object();
  if (const int64_t line = place.value("line", int64_t{0}); line > 0) {
    const std::string source = textAt(place, "source");
    Json region{{"startLine", line}};
    if (const int64_t column = place.value("column", int64_t{0}); column > 0)
      region["startColumn"] = characterColumn(source, column);
    Json physical{{"artifactLocation", Json{{"uri", uriOf(textAt(place, "file"))}}}, {"region", std::move(region)}};
    // The program may be only a string, so the line goes with the log.
    if (!source.empty()) physical["contextRegion"] = Json{{"startLine", line}, {"snippet", Json{{"text", source}}}};
    location["physicalLocation"] = std::move(physical);
  }
  for (const char* key : {"call", "kernel", "function"})
    if (const std::string name = textAt(place, key); !name.empty())
      location["logicalLocations"] = Json::array({{{"name", name}, {"kind", "function"}}});
  return location;
}

Json resultOf(const Json& finding) {
  Json properties = Json::object();
  for (const char* key : {"kernel", "work_item", "other_work_item", "argument"})
    if (finding.contains(key)) properties[key] = finding[key];
  Json related = Json::array();
  for (const Json& note : arrayAt(finding, "notes")) {
    Json location = locationOf(note);
    location["id"] = related.size();
    location["message"] = message(textAt(note, "message"));
    related.push_back(std::move(location));
  }
  Json result{{"ruleId", textAt(finding, "kind")},
              {"level", "error"},
              {"message", message(textAt(finding, "message"))},
              {"locations", Json::array({locationOf(finding)})},
              {"relatedLocations", std::move(related)},
              {"occurrenceCount", finding.value("count", int64_t{1})},
              {"properties", std::move(properties)}};

  Json frames = Json::array({Json{{"location", locationOf(finding)}}});
  for (const Json& call : arrayAt(finding, "calls")) frames.push_back(Json{{"location", locationOf(call)}});
  if (frames.size() > 1) result["stacks"] = Json::array({Json{{"frames", std::move(frames)}}});
  return result;
}

}  // namespace

std::string sarifOf(std::string_view report) {
  Json results = Json::array();
  Json rules = Json::array();
  std::set<std::string> kinds;
  std::istringstream lines{std::string(report)};
  for (std::string line; std::getline(lines, line);) {
    const Json finding = parseObject(line);
    if (finding.empty()) continue;
    if (const auto [kind, isNew] = kinds.insert(textAt(finding, "kind")); isNew) rules.push_back(Json{{"id", *kind}});
    results.push_back(resultOf(finding));
  }
  Json driver{{"name", "Weft"}, {"version", std::string(version())}, {"rules", std::move(rules)}};
  Json run{{"tool", Json{{"driver", std::move(driver)}}},
           {"columnKind", "unicodeCodePoints"},
           {"results", std::move(results)}};
  const Json log{
      {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}, {"runs", Json::array({run})}};
  return log.dump(2) + '\n';
}

}  // namespace weft::cli
