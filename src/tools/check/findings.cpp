#include "tools/check/findings.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include "core/error.hpp"
#include "core/log.hpp"
#include "tools/check/finding_text.hpp"
#include "tools/check/report_file.hpp"
#include "tools/check/suppressions.hpp"

extern "C" [[gnu::noinline, gnu::visibility("default")]] void weft_on_finding(const char* kind, const char* message) {
  asm volatile("" : : "r"(kind), "r"(message) : "memory");  // or the call would be optimised away
}

namespace weft::check {

struct Tally {
  Finding finding;
  uint64_t count = 1;
  ReportLine line;
};

namespace {

// A failure in a loop may have another reason each time.
constexpr unsigned kMaxVarieties = 20;

using Varieties = std::map<std::string, Tally*>;  // null where it is suppressed

class Findings {
 public:
  Tally* raise(Finding finding) {
    std::unique_lock lock(mutex_);
    Varieties& varieties = bySite_[{finding.kind, finding.site}];
    const auto [known, isNew] = varieties.size() < kMaxVarieties || varieties.contains(finding.variety)
                                    ? varieties.try_emplace(finding.variety)
                                    : std::pair(varieties.begin(), false);
    if (!isNew) {
      if (known->second) add(*known->second, 1);
      return known->second;
    }
    if (suppressions_.match(finding)) return nullptr;

    Tally& tally = tallies_.emplace_back(Tally{std::move(finding)});
    known->second = &tally;
    tally.line = report_.append(tally.finding);
    printDiagnostics(render(tally.finding));
    lock.unlock();
    weft_on_finding(concat(nameOf(familyOf(tally.finding.kind))).c_str(), tally.finding.message.c_str());
    return &tally;
  }

  void countRepeats(Tally& tally, uint64_t repeats) {
    const std::lock_guard lock(mutex_);
    add(tally, repeats);
  }

  void printSummary() {
    if (getpid() != process_) return;  // a forked child has only a copy of its parent's
    const std::lock_guard lock(mutex_);
    if (tallies_.empty()) return;
    std::string text = concat("weft: ", tallies_.size(), tallies_.size() == 1 ? " finding\n" : " findings\n");
    for (const Tally& tally : tallies_) text += summaryLine(tally.finding, tally.count);
    printDiagnostics(text);
  }

 private:
  void add(Tally& tally, uint64_t repeats) {
    tally.count += repeats;
    report_.updateCount(tally.line, tally.count);
  }

  const pid_t process_ = getpid();
  const Suppressions suppressions_{settings().check.suppressionsFile};
  std::mutex mutex_;
  ReportFile report_{settings().check.reportFile};
  std::deque<Tally> tallies_;
  std::map<std::pair<Fault, std::string>, Varieties> bySite_;
};

std::atomic<Findings*> summarized = nullptr;

Findings& findings() {
  static Findings& instance = *(summarized = new Findings);
  return instance;
}

}  // namespace

void printSummary() {
  if (Findings* all = summarized) all->printSummary();
}

Tally* raise(Finding finding) {
  return settings().check.kinds.has(finding.kind) ? findings().raise(std::move(finding)) : nullptr;
}

void countRepeats(Tally& tally, uint64_t repeats) { findings().countRepeats(tally, repeats); }

void raiseApiError(const char* call, cl_int code, const char* reason) {
  // This is how an application learns that the platform has no device of some type.
  if (code == CL_DEVICE_NOT_FOUND) return;
  raiseOnHost({.kind = Fault::Api,
               .message = concat(call, " returned ", errorName(code), ": ", reason),
               .site = concat(call, ' ', code),
               .variety = reason,
               .call = call},
              HostCall::current());
}

void raiseOnHost(Finding finding, const HostCall& caller) {
  if (!settings().check.kinds.has(finding.kind)) return;
  if (std::optional<Place> place = caller.place()) {
    finding.site += concat(' ', positionOf(*place));
    finding.places.push_back(std::move(*place));
  }
  raise(std::move(finding));
}

bool isChosenKernel(const std::string& name) {
  const std::vector<std::string>& patterns = settings().check.kernels;
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
         });
}

}  // namespace weft::check
