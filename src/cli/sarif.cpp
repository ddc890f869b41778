#include "cli/sarif.hpp"

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <filesystem>
#include <locale>
#include <set>
#include <span>

#include "cli/json.hpp"
#include "cli/kind_help.hpp"
#include "core/version.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

// SARIF would read "[a](b)" as a link.
Json message(std::string text) {
  boost::replace_all(text, "](", "\\](");
  return Json{{"text", std::move(text)}};
}

std::string uriOf(const std::string& path) {
  std::string uri;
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

// Relative to the working directory. Nothing unless it is a file under that.
std::optional<std::string> inTree(const std::string& path) {
  std::error_code missing;
  if (!fs::is_regular_file(path, missing)) return std::nullopt;
  const fs::path relative = fs::canonical(path, missing).lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? std::nullopt : std::optional(relative.native());
}

// A script rather than its interpreter, a program's source rather than the program, or else the project's description.
std::string fileOfApplication(const Words& line) {
  Words candidates;
  for (const std::string& word : std::span(line).subspan(1))
    for (const char* script : {".py", ".sh", ".weft"})
      if (const std::string path = word.substr(0, word.find("::")); path.ends_with(script)) candidates.push_back(path);
  for (const char* extension : {".c", ".cpp", ".cc"}) {
    candidates.push_back(line.front() + extension);
    candidates.push_back(fs::path(line.front()).filename().native() + extension);
  }
  candidates.insert(candidates.end(), {"CMakeLists.txt", "pyproject.toml", "Makefile", "README.md"});
  candidates.insert(candidates.end(), line.begin(), line.end());
  for (const std::string& candidate : candidates)
    if (const std::optional<std::string> found = inTree(candidate)) return *found;
  std::set<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator("."))
    if (const std::optional<std::string> found = inTree(entry.path())) files.insert(*found);
  return files.empty() ? fs::path(line.front()).filename().native() : *files.begin();
}

Json physicalLocation(const std::string& file, int64_t line) {
  return {{"artifactLocation", Json{{"uri", uriOf(file)}}},
          {"region", Json{{"startLine", std::max<int64_t>(line, 1)}}}};
}

// `place` is a finding, one of its calls or one of its notes.
Json locationOf(const Json& place, const std::string& lastResort) {
  Json location = Json::object();
  const int64_t line = place.value("line", int64_t{0});
  if (const std::optional<std::string> file = line > 0 ? inTree(textAt(place, "file")) : std::nullopt;
      file && !place.contains("host_file")) {
    Json& physical = location["physicalLocation"] = physicalLocation(*file, line);
    const std::string source = textAt(place, "source");
    if (const int64_t column = place.value("column", int64_t{0}); column > 0)
      physical["region"]["startColumn"] = characterColumn(source, column);
    if (!source.empty()) physical["contextRegion"] = Json{{"startLine", line}, {"snippet", Json{{"text", source}}}};
  } else {
    if (const std::optional<std::string> host = inTree(textAt(place, "host_file")))
      location["physicalLocation"] = physicalLocation(*host, place.value("host_line", int64_t{0}));
    else
      location["physicalLocation"] = physicalLocation(lastResort, 1);
    // That file does not show the line, so it goes with the log.
    if (line > 0)
      location["message"] = message(concat(textAt(place, "file"), ':', line, ": ",
                                           boost::trim_copy(textAt(place, "source"), std::locale::classic())));
  }
  for (const char* key : {"call", "kernel", "function"})
    if (const std::string name = textAt(place, key); !name.empty())
      location["logicalLocations"] = Json::array({{{"name", name}, {"kind", "function"}}});
  return location;
}

Json ruleOf(const std::string& kind) {
  const KindHelp& help = helpFor(kind);
  return {{"id", kind},
          {"shortDescription", message(std::string(help.summary))},
          {"fullDescription", message(concat(help.summary, '.'))},
          {"help", message(std::string(help.advice))}};
}

Json resultOf(const Json& finding, const std::string& lastResort) {
  Json properties = Json::object();
  for (const char* key : {"subkind", "kernel", "work_item", "other_work_item", "argument"})
    if (finding.contains(key)) properties[key] = finding[key];
  Json related = Json::array();
  for (const Json& note : arrayAt(finding, "notes")) {
    Json location = locationOf(note, lastResort);
    location["id"] = related.size();
    location["message"] = message(textAt(note, "message"));
    if (!note.contains("line")) location["physicalLocation"] = locationOf(finding, lastResort)["physicalLocation"];
    related.push_back(std::move(location));
  }
  Json result{{"ruleId", textAt(finding, "kind")},
              {"level", "error"},
              {"message", message(textAt(finding, "message"))},
              {"locations", Json::array({locationOf(finding, lastResort)})},
              {"relatedLocations", std::move(related)},
              {"occurrenceCount", finding.value("count", int64_t{1})},
              {"properties", std::move(properties)}};

  Json frames = Json::array({Json{{"location", locationOf(finding, lastResort)}}});
  for (const Json& call : arrayAt(finding, "calls")) frames.push_back(Json{{"location", locationOf(call, lastResort)}});
  if (frames.size() > 1) result["stacks"] = Json::array({Json{{"frames", std::move(frames)}}});
  return result;
}

}  // namespace

std::string sarifOf(std::string_view report, const Words& application) {
  Json results = Json::array();
  Json rules = Json::array();
  std::set<std::string> kinds;
  const std::string lastResort = fileOfApplication(application);
  for (const Json& finding : parseLines(report)) {
    if (const auto [kind, isNew] = kinds.insert(textAt(finding, "kind")); isNew) rules.push_back(ruleOf(*kind));
    results.push_back(resultOf(finding, lastResort));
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
