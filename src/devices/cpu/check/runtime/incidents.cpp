#include "devices/cpu/check/runtime/incidents.hpp"

#include "devices/cpu/check/runtime/explain.hpp"

namespace weft::cpu {

void IncidentLog::add(const Incident& incident) noexcept try {
  const std::tuple key(incident.problem, incident.actor.site, incident.other ? incident.other->site : 0);
  if (const auto seen = seen_.find(key); seen != seen_.end())
    ++seen->second.repeats;
  else
    seen_.emplace(key, Seen{check::raise(explain(incident, launch_))});
} catch (...) {
  deferFailure();
}

void IncidentLog::finish() {
  for (const auto& [key, seen] : seen_)
    if (seen.tally && seen.repeats != 0) check::countRepeats(*seen.tally, seen.repeats);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace weft::cpu
