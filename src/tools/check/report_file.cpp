#include "tools/check/report_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <system_error>

#include "core/log.hpp"

namespace weft::check {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;
constexpr size_t kCountWidth = 20;  // the digits of any 64-bit count
// A whole program may be one line.
constexpr size_t kMaxSourceBytes = 1000;

void describe(const Place& place, Json& object) {
  object["file"] = place.file;
  object["line"] = place.line;
  if (place.column != 0) object["column"] = place.column;
  if (place.programLine != 0) object["program_line"] = place.programLine;
  if (!place.hostFile.empty()) {
    object["host_file"] = place.hostFile;
    object["host_line"] = place.hostLine;
  }
  if (!place.function.empty()) object["function"] = place.function;
  if (!place.source.empty() && place.source.size() <= kMaxSourceBytes) object["source"] = place.source;
}

Json describe(const Finding& finding) {
  Json object;
  object["version"] = kFormatVersion;
  object["kind"] = concat(nameOf(familyOf(finding.kind)));
  if (familyOf(finding.kind) != finding.kind) object["subkind"] = concat(nameOf(finding.kind));
  object["message"] = finding.message;
  if (!finding.kernel.empty()) object["kernel"] = finding.kernel;
  if (!finding.call.empty()) object["call"] = finding.call;
  if (!finding.argument.empty()) object["argument"] = finding.argument;
  if (finding.workItem) object["work_item"] = *finding.workItem;
  if (!finding.places.empty()) describe(finding.places.front(), object);
  if (finding.other) {
    object["other_line"] = finding.other->place.line;
    object["other_column"] = finding.other->place.column;
    object["other_work_item"] = finding.other->workItem;
  }

  Json calls;
  for (size_t depth = 1; depth < finding.places.size(); ++depth) describe(finding.places[depth], calls.emplace_back());
  if (!calls.empty()) object["calls"] = std::move(calls);

  Json notes;
  for (const Note& note : finding.notes) {
    Json& entry = notes.emplace_back();
    entry["message"] = note.message;
    if (note.place) describe(*note.place, entry);
  }
  if (!notes.empty()) object["notes"] = std::move(notes);
  return object;
}

std::string countField(uint64_t count) {
  std::string field = concat(count, '}');
  field.resize(kCountWidth + 1, ' ');
  return field;
}

void complain(std::string_view action) {
  logLine(concat("cannot ", action, " the file of WEFT_REPORT: ", std::generic_category().message(errno)));
}

}  // namespace

ReportFile::ReportFile(const std::string& path) {
  if (path.empty()) return;
  appending_ = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (appending_ < 0)
    complain("open");
  else if (lseek(appending_, 0, SEEK_CUR) >= 0)
    updating_ = open(path.c_str(), O_RDWR | O_CLOEXEC);
}

ReportLine ReportFile::append(const Finding& finding) const {
  if (appending_ < 0) return {};
  // JSON must be UTF-8, and a kernel's comments need not be.
  std::string head = describe(finding).dump(-1, ' ', false, Json::error_handler_t::ignore);
  head.replace(head.size() - 1, 1, ",\"count\":");
  const std::string line = concat(head, countField(1), '\n');
  const auto bytes = static_cast<ssize_t>(line.size());
  if (write(appending_, line.data(), bytes) == bytes) return {lseek(appending_, 0, SEEK_CUR) - bytes, std::move(head)};
  complain("write");
  return {};
}

void ReportFile::updateCount(const ReportLine& line, uint64_t count) const {
  if (updating_ < 0 || line.start < 0) return;
  // The user may have emptied the file since.
  std::string found(line.head.size(), '\0');
  if (pread(updating_, found.data(), found.size(), line.start) < 0 || found != line.head) return;
  const std::string field = countField(count);
  if (pwrite(updating_, field.data(), field.size(), line.start + static_cast<off_t>(found.size())) < 0)
    complain("update");
}

}  // namespace weft::check
