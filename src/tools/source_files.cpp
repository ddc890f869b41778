#include "tools/source_files.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <llvm/ADT/Sequence.h>
#include <deque>
#include <map>
#include <mutex>

#include "core/settings.hpp"
#include "support/fork.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;
using Lines = std::vector<StringRef>;

// The root may be a whole home directory.
constexpr size_t kMaxEntries = 20'000;
constexpr size_t kMaxFileBytes = 4 << 20;
constexpr size_t kMaxReadBytes = 64 << 20;
constexpr size_t kSniffedBytes = 1024;
constexpr size_t kAnchors = 3;

// Without a byte order mark, and with no blanks at either end of a line.
Lines linesOf(StringRef text) {
  text.consume_front("\xef\xbb\xbf");
  Lines lines;
  while (!text.empty()) {
    const StringRef line = text.take_front(text.find_first_of("\r\n"));
    lines.push_back(line.trim(StringRef(" \t\0", 3)));
    text = text.drop_front(line.size());
    if (!text.consume_front("\r\n")) text = text.substr(1);
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

struct SourceFile {
  std::string path;
  std::unique_ptr<llvm::MemoryBuffer> text;
  Lines lines;
};

using Match = SourceInFiles::Match;

// A manual, a log or one of Weft's own reports may quote a kernel, but is not where it came from.
bool mayHoldKernels(const fs::path& path, StringRef text) {
  return !llvm::is_contained({".md", ".rst", ".log", ".json", ".jsonl", ".sarif"}, path.extension().native()) &&
         !text.starts_with(R"({"version":1,"kind":)") && !text.take_front(kSniffedBytes).contains('\0') &&
         text.contains('{') && (text.contains("kernel") || path.extension() == ".cl");
}

std::vector<fs::directory_entry> entriesOf(const fs::path& folder, size_t most) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end && entries.size() < most;
       entry.increment(error))
    if (!entry->path().filename().native().starts_with('.')) entries.push_back(*entry);
  std::ranges::sort(entries);
  return entries;
}

// Breadth first. A build folder has copies of the sources, and an environment has those of others, so they come last.
std::deque<SourceFile> readCandidates() {
  std::deque<SourceFile> files;
  size_t entriesLeft = kMaxEntries;
  size_t bytesRead = 0;
  std::array<std::deque<fs::path>, 2> folders{{{sourceRoot()}, {}}};
  for (std::deque<fs::path>& pending : folders)
    for (; !pending.empty() && entriesLeft != 0 && bytesRead < kMaxReadBytes; pending.pop_front())
      for (const fs::directory_entry& entry : entriesOf(pending.front(), entriesLeft)) {
        --entriesLeft;
        std::error_code ignored;
        if (entry.is_directory(ignored) && !entry.is_symlink(ignored)) {
          const bool isDerived =
              llvm::any_of(std::array{"CMakeCache.txt", "pyvenv.cfg", "conda-meta"},
                           [&](const char* mark) { return fs::exists(entry.path() / mark, ignored); });
          (isDerived ? folders.back() : pending).push_back(entry.path());
        }
        if (!entry.is_regular_file(ignored) || entry.file_size(ignored) > kMaxFileBytes || bytesRead >= kMaxReadBytes)
          continue;
        auto text = llvm::MemoryBuffer::getFile(entry.path().native(), false, false, /*IsVolatile=*/true);
        if (!text) continue;
        const StringRef contents = (*text)->getBuffer();
        bytesRead += contents.size();
        if (mayHoldKernels(entry.path(), contents))
          files.push_back({entry.path().lexically_relative(sourceRoot()), std::move(*text), linesOf(contents)});
      }
  return files;
}

// An application may put lines before and after a file's, or paste several files together.
std::optional<Match> findWhole(const SourceFile& file, const Lines& source) {
  const auto first = std::ranges::find_if_not(file.lines, &StringRef::empty);
  const auto found = std::ranges::search(source, std::ranges::subrange(first, file.lines.end()));
  if (found.empty()) return std::nullopt;
  const size_t begin = found.begin() - source.begin();
  return Match{file.path, begin, begin + found.size(), (first - file.lines.begin()) - static_cast<int64_t>(begin),
               false};
}

// Most lines of the source lie within consecutive lines of the file, which may add quotes.
std::optional<Match> findEmbedded(const SourceFile& file, const Lines& source, size_t anchor) {
  if (!file.text->getBuffer().contains(source[anchor])) return std::nullopt;
  for (size_t at = 0; at < file.lines.size(); ++at) {
    if (!file.lines[at].contains(source[anchor])) continue;
    const int64_t shift = static_cast<int64_t>(at) - static_cast<int64_t>(anchor);
    size_t present = 0;
    size_t absent = 0;
    for (size_t line = 0; line < source.size(); ++line)
      if (!source[line].empty())
        ++(line + shift < file.lines.size() && file.lines[line + shift].contains(source[line]) ? present : absent);
    if (absent <= 1 + present / 4)
      return Match{file.path, static_cast<size_t>(std::max<int64_t>(-shift, 0)),
                   std::min(source.size(), file.lines.size() - shift), shift, true};
  }
  return std::nullopt;
}

class Search {
 public:
  SourceInFiles find(const Unit& unit) {
    const std::lock_guard lock(mutex_);
    const auto [known, isNew] = matches_.try_emplace(digestOf(unit.source));
    if (isNew) known->second = matchesOf(linesOf(unit.source));
    return {known->second};
  }

 private:
  // The best first.
  std::vector<Match> matchesOf(const Lines& source) {
    if (!files_) files_ = readCandidates();
    std::multimap<size_t, Match, std::greater<>> byLength;
    for (const SourceFile& file : *files_)
      if (const std::optional<Match> match = findWhole(file, source))
        byLength.emplace(match->end - match->begin, *match);
    std::vector<Match> matches;
    llvm::append_range(matches, llvm::make_second_range(byLength));

    std::vector<size_t> anchors;
    llvm::append_range(anchors, llvm::seq(source.size()));
    std::ranges::sort(anchors, std::greater(), [&](size_t line) { return source[line].size(); });
    for (const size_t anchor : llvm::ArrayRef(anchors).take_front(kAnchors))
      for (const SourceFile& file : *files_)
        if (const auto match = source[anchor].contains('(') ? findEmbedded(file, source, anchor) : std::nullopt) {
          matches.push_back(*match);
          return matches;
        }
    return matches;
  }

  std::mutex mutex_;
  std::optional<std::deque<SourceFile>> files_;
  std::map<Digest, std::vector<Match>> matches_;
};

}  // namespace

const fs::path& sourceRoot() {
  static const fs::path root = [] {
    std::error_code ignored;
    return fs::weakly_canonical(settings().sourceRoot.empty() ? "." : settings().sourceRoot, ignored);
  }();
  return root;
}

std::string shownPath(const std::string& path) {
  std::error_code error;
  const fs::path relative = fs::canonical(path, error).lexically_relative(sourceRoot());
  return error || relative.empty() || *relative.begin() == ".." ? path : relative.native();
}

std::optional<FileLine> SourceInFiles::find(uint32_t line) const {
  for (const Match& match : matches)
    if (line > match.begin && line <= match.end)
      return FileLine{match.path, static_cast<uint32_t>(line + match.shift), match.isEmbedded};
  return std::nullopt;
}

SourceInFiles findInFiles(const Unit& unit) {
  static PerProcess<Search> search;
  return search.get().find(unit);
}

}  // namespace weft
