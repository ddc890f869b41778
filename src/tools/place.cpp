#include "tools/place.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "abi/source_lines.hpp"
#include "support/fork.hpp"
#include "support/text.hpp"
#include "tools/host_call.hpp"
#include "tools/source_files.hpp"

namespace weft {
namespace {

class Sources {
 public:
  void noteBuild(const Unit& unit) {
    const std::lock_guard lock(mutex_);
    builds_.try_emplace(digestOf(unit.source), HostCall::current());
  }

  void nameUnfiled(const Unit& unit, Place& place) {
    const Digest digest = digestOf(unit.source);
    std::unique_lock lock(mutex_);
    const size_t number = numbers_.try_emplace(digest, numbers_.size() + 1).first->second;
    const HostCall build = builds_[digest];
    lock.unlock();
    if (number > 1) place.file = concat("input-", number, ".cl");
    if (const std::optional<Place> caller = place.hostFile.empty() ? build.place() : std::nullopt) {
      place.hostFile = caller->file;
      place.hostLine = caller->line;
    }
  }

 private:
  std::mutex mutex_;
  std::map<Digest, HostCall> builds_;
  std::map<Digest, size_t> numbers_;
};

PerProcess<Sources> sources;

}  // namespace

Place placeOf(const ProgramContents& program, const SourceFrame& frame) {
  Place place{frame.file.empty() ? kSourceName : frame.file, frame.line, frame.column, frame.function};
  if (frame.unit >= program.units.size()) return place;
  const Unit& unit = program.units[frame.unit];
  place.source = sourceLine(unit, frame.file, frame.line);
  if (place.file != kSourceName) {
    place.file = shownPath(place.file);
    return place;
  }
  const std::optional<FileLine> found = findInFiles(unit).find(frame.line);
  if (found && !found->isEmbedded) {
    place.file = found->path;
    if (found->line != place.line) place.programLine = std::exchange(place.line, found->line);
    return place;
  }
  if (found) {
    place.hostFile = found->path;
    place.hostLine = found->line;
  }
  sources.get().nameUnfiled(unit, place);
  return place;
}

std::vector<Place> placesOf(const ProgramContents& program, std::span<const SourceFrame> frames, uint32_t frame) {
  std::vector<Place> places{placeOf(program, frames[frame])};
  while ((frame = frames[frame].caller) != 0) places.push_back(placeOf(program, frames[frame]));
  return places;
}

void noteWhereBuilt(const ProgramContents& program) {
  for (const Unit& unit : program.units) sources.get().noteBuild(unit);
}

}  // namespace weft
