#include "tools/supervise/supervisor.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/error.hpp"
#include "core/settings.hpp"
#include "support/own_file.hpp"
#include "tools/check/entry_points.hpp"
#include "tools/diagnostics.hpp"
#include "tools/supervise/crash_report.hpp"
#include "tools/supervise/run_status.hpp"
#include "tools/supervise/running_threads.hpp"
#include "tools/wrapped_command.hpp"

namespace weft::supervise {
namespace {

// The command may have ended by now, and then nobody reads it.
RunStatus& mapStatus() {
  static RunStatus unread;
  const OwnFile file(open(settings().supervision.statusFile.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK));
  if (!file || file.status().st_size != sizeof(RunStatus)) return unread;
  void* shared = mmap(nullptr, sizeof(RunStatus), PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
  return shared != MAP_FAILED ? *static_cast<RunStatus*>(shared) : unread;
}

std::string timeoutText() {
  std::array<char, 32> digits{};
  const double seconds = settings().supervision.timeout;
  return concat(std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), seconds).ptr), " s");
}

class SupervisedLaunch final : public WrappedCommand, Supervised {
 public:
  SupervisedLaunch(std::unique_ptr<Command> launch, const LaunchDetails& details, RunStatus& status)
      : WrappedCommand(std::move(launch)), facts_(details), status_(status) {}
  ~SupervisedLaunch() override { withdraw(); }

  Workload prepare(unsigned workers) override {
    if (const double seconds = settings().supervision.timeout; seconds != 0) {
      deadline_ = Clock::now() + std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
      stops_.resize(settings().threads);
    }
    if (!settings().profileFile.empty()) samples_.resize(facts_.traits.lines.frames.size());
    announce();
    return WrappedCommand::prepare(workers);
  }

  void run(size_t begin, size_t end, WorkerSlot& slot) override {
    if (!isEnded_)
      runSupervised(*this, wrapped(), begin, end, slot, samples_.empty() ? deadline_ : Clock::time_point());
  }

  void finish() override {
    WrappedCommand::finish();
    withdraw();
    if (!isEnded_) return;
    ++status_.timeouts;
    reportTimeout();
    throw Refusal(CL_OUT_OF_RESOURCES,
                  concat("kernel ", facts_.kernel.name, " took longer than the time-out of ", timeoutText()));
  }

  const std::vector<uint32_t>& samples() const { return samples_; }

 private:
  struct Stop {
    Gang gang;
    uint32_t frame;
  };

  void announce() {
    static PerProcess<pid_t> process;
    const pid_t* known = process.find();
    const pid_t own = known ? *known : process.get(getpid());
    for (RunStatus::Launch& place : status_.running) {
      if (int32_t none = 0; !place.process.compare_exchange_strong(none, own)) continue;
      place.kernel[facts_.kernel.name.copy(place.kernel.data(), place.kernel.size() - 1)] = '\0';
      announced_ = &place;
      return;
    }
  }

  void withdraw() {
    if (announced_) std::exchange(announced_, nullptr)->process = 0;
  }

  void crashed(const WorkerSlot& slot, const siginfo_t& signal, uintptr_t instruction) override {
    ++status_.crashes;
    withdraw();
    reportCrash(facts_, slot, signal, instruction, status_);
  }

  // Only the kernel's own code can be left, as the runtime's may hold locks.
  bool lookedAt(const WorkerSlot& slot, uintptr_t instruction) override {
    const std::optional<uint32_t> frame = facts_.frameAt(instruction);
    if (!samples_.empty()) ++std::atomic_ref(samples_[frame.value_or(0)]);
    if (!frame || Clock::now() < deadline_) return false;
    stops_[slot.index] = {facts_.gangIn(*slot.context), *frame};
    return isEnded_ = true;
  }

  void reportTimeout() {
    constexpr size_t kMaxShown = 8;
    std::vector<Stop> stops;
    for (const std::optional<Stop>& stop : stops_)
      if (stop) stops.push_back(*stop);
    std::ranges::sort(stops, {}, [](const Stop& stop) {
      return std::array{stop.gang.first[2], stop.gang.first[1], stop.gang.first[0]};
    });
    const auto places = [&](const Stop& stop) {
      return placesOf(facts_.program, facts_.traits.lines.frames, stop.frame);
    };
    std::vector<Note> others;
    for (size_t index = 1; index < std::min(stops.size(), kMaxShown); ++index)
      others.push_back({concat("another thread was here, in ", describe(stops[index].gang, "work-items")),
                        places(stops[index]).front()});
    printDiagnostics(
        renderError(places(stops.front()), concat("kernel `", facts_.kernel.name, "` was ended here after ",
                                                  timeoutText(), ", in ", describe(stops.front().gang, "work-items"))) +
        renderNotes(others));
  }

  LaunchFacts facts_;
  RunStatus& status_;
  RunStatus::Launch* announced_ = nullptr;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::atomic<bool> isEnded_ = false;
  std::vector<std::optional<Stop>> stops_;  // by slot
  std::vector<uint32_t> samples_;
};

class Supervisor final : public Observer {
 public:
  void adjustVariantRequest(VariantRequest& request, const ProgramContents& /*program*/) override {
    request.locates = true;
  }

  // For the code that runs again after a crash.
  const void* findSymbol(std::string_view name) const override { return check::findCheckSymbol(name); }

  void wrapLaunch(CommandSlot command, const LaunchDetails& launch) override {
    command = std::make_unique<SupervisedLaunch>(std::move(command), launch, status_);
  }

 private:
  RunStatus& status_ = mapStatus();
};

}  // namespace

std::unique_ptr<Observer> makeSupervisorIfAsked() {
  // A debugger sees the signals itself, and stops launches for as long as it likes.
  if (!settings().supervision.isOn() || !settings().debugDirectory.empty()) return nullptr;
  return std::make_unique<Supervisor>();
}

std::vector<uint32_t> samplesOf(const Command* command) {
  const auto* launch = WrappedCommand::find<SupervisedLaunch>(command);
  return launch ? launch->samples() : std::vector<uint32_t>();
}

}  // namespace weft::supervise
