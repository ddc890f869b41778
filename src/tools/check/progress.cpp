#include "tools/check/progress.hpp"

#include <unistd.h>

#include "support/text.hpp"
#include "tools/diagnostics.hpp"

namespace weft::check {
namespace {

using namespace std::chrono_literals;

constexpr Duration kFirstLine = 1s;
constexpr Duration kNextLine = 200ms;
// For a run of short launches. That line stays, as the application may print between any two.
constexpr Duration kNextCount = 10s;

bool isOnTerminal() {
  static const bool answer = isatty(STDERR_FILENO) != 0;
  return answer;
}

// True for one of the threads that ask once it is.
bool isDue(std::atomic<Clock::time_point>& next, Duration period) {
  const Clock::time_point now = Clock::now();
  Clock::time_point due = next;
  return now >= due && next.compare_exchange_strong(due, now + period);
}

}  // namespace

Progress::Progress(std::string_view kernel, uint64_t pieces)
    : kernel_(kernel), pieces_(pieces), firstLine_(Clock::now() + kFirstLine), nextLine_(firstLine_) {
  static std::atomic<uint64_t> launches = 0;
  static std::atomic<Clock::time_point> nextCount = Clock::now() + kNextCount;
  if (const uint64_t count = ++launches; isOnTerminal() && isDue(nextCount, kNextCount))
    printDiagnostics(concat("weft: checking launch ", count, ", of kernel `", kernel, "`\n"));
}

Progress::~Progress() {
  if (nextLine_.load() != firstLine_) clearProgress();
}

void Progress::addPiece() {
  if (!isOnTerminal()) return;
  if (const uint64_t done = ++done_; isDue(nextLine_, kNextLine))
    showProgress(concat("weft: checking kernel `", kernel_.substr(0, 40), "`: ", 100 * done / pieces_, '%'));
}

}  // namespace weft::check
