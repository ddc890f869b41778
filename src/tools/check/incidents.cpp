#include "tools/check/incidents.hpp"

#include "tools/check/explain.hpp"
#include "tools/check/launch_state.hpp"

namespace weft::check {

void IncidentLog::add(const Incident& incident) noexcept try {
  if (launch_.intercept) return launch_.intercept(incident);
  const std::tuple key(incident.problem, incident.actor.site, incident.other ? incident.other->site : 0);
  if (const auto seen = seen_.find(key); seen != seen_.end())
    ++seen->second.repeats;
  else
    seen_.emplace(key, Seen{raise(explain(incident, launch_))});
} catch (...) {
  deferFailure();
}

void IncidentLog::finish() {
  for (const auto& [key, seen] : seen_)
    if (seen.tally && seen.repeats != 0) countRepeats(*seen.tally, seen.repeats);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace weft::check
