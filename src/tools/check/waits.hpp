// progress: the waits that end on Weft, which lets every work-item take turns, and may not on a GPU.
#pragma once

#include <map>
#include <mutex>

#include "tools/check/incidents.hpp"

namespace weft::check {

// One for each launch. Any worker may call it.
class Waits {
 public:
  // For an access that waits, or that writes to an object on which one does.
  void note(const LaunchState& launch, Actor actor, uint32_t object, uint64_t offset, IncidentLog& log);

 private:
  struct Word {
    std::optional<Actor> waiter;
    std::optional<Actor> writer;
    uint64_t polls = 0;  // since it was last written
  };

  std::mutex mutex_;
  std::map<std::pair<uint32_t, uint64_t>, Word> words_;  // by object and offset
};

}  // namespace weft::check
