#include "core/check/report_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <boost/json/src.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <system_error>

#include "core/log.hpp"

namespace weft::check {
namespace {

namespace json = boost::json;

constexpr int kFormatVersion = 1;
constexpr size_t kCountWidth = 20;  // the digits of any 64-bit count
// A whole program may be one line.
constexpr size_t kMaxSourceBytes = 1000;

// JSON must be UTF-8, and a kernel's comments need not be.
json::string text(const std::string& bytes) { return json::string(boost::locale::conv::utf_to_utf<char>(bytes)); }

void describe(const Place& place, json::object& object) {
  object["file"] = text(place.file);
  object["line"] = place.line;
  object["column"] = place.column;
  if (!place.function.empty()) object["function"] = text(place.function);
  if (!place.source.empty() && place.source.size() <= kMaxSourceBytes) object["source"] = text(place.source);
}

json::object describe(const Finding& finding) {
  json::object object;
  object["version"] = kFormatVersion;
  object["kind"] = concat(nameOf(finding.kind));
  object["message"] = text(finding.message);
  if (!finding.kernel.empty()) object["kernel"] = text(finding.kernel);
  if (!finding.call.empty()) object["call"] = text(finding.call);
  if (!finding.argument.empty()) object["argument"] = text(finding.argument);
  if (!finding.places.empty()) {
    object["work_item"] = json::value_from(finding.workItem);
    describe(finding.places.front(), object);
  }
  if (finding.other) {
    object["other_line"] = finding.other->place.line;
    object["other_column"] = finding.other->place.column;
    object["other_work_item"] = json::value_from(finding.other->workItem);
  }

  json::array calls;
  for (size_t depth = 1; depth < finding.places.size(); ++depth)
    describe(finding.places[depth], calls.emplace_back(json::object()).as_object());
  if (!calls.empty()) object["calls"] = std::move(calls);

  json::array notes;
  for (const Note& note : finding.notes) {
    json::object& entry = notes.emplace_back(json::object()).as_object();
    entry["message"] = text(note.message);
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
  std::string head = json::serialize(describe(finding));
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
