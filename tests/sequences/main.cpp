// random_sequences FIRST_SEED ROUNDS: several threads make random calls on shared objects.
// A seed fixes each thread's dice, but not how the threads interleave, so a failure may take many rounds to return.
#include <unistd.h>

#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <list>
#include <thread>

#include "sequences/actor.hpp"
#include "support/session.hpp"

namespace weft::test {
namespace {

constexpr unsigned kThreads = 4;
constexpr unsigned kActsPerThread = 600;
// Only turns a hang into a failure.
constexpr unsigned kRoundSeconds = 240;

std::atomic<uint64_t> currentSeed = 0;

void giveUpAfterAlarms() {
  sigset_t alarms;
  sigemptyset(&alarms);
  sigaddset(&alarms, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &alarms, nullptr);
  std::thread([alarms] {
    int signal = 0;
    sigwait(&alarms, &signal);
    giveUp("the round hangs, or a callback never came");
  }).detach();
}

void keepGates(const std::stop_token& stop, Stage& stage, uint64_t seed) {
  for (std::mt19937_64 random(seed); !stop.stop_requested(); stage.openGates())
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 1000));
}

void setCallbackActor(Stage& stage, Actor* actor) {
  const std::lock_guard lock(stage.callbackMutex);
  stage.callbackActor = actor;
}

void playRound(cl_device_id device, uint64_t seed, Tally& tally) {
  std::mt19937_64 seeds(seed);
  Stage stage;
  stage.device = device;
  stage.context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  std::list<Actor> actors;
  Actor& director = actors.emplace_back(stage, seeds(), /*mayWait=*/false);
  director.setStage();
  setCallbackActor(stage, &actors.emplace_back(stage, seeds(), /*mayWait=*/false));
  {
    const std::jthread gatekeeper(keepGates, std::ref(stage), seeds());
    std::vector<std::jthread> threads(kThreads);
    for (std::jthread& thread : threads)
      thread = std::jthread([&actor = actors.emplace_back(stage, seeds(), /*mayWait=*/true)] {
        for (unsigned act = 0; act < kActsPerThread; ++act) actor.act();
      });
  }
  setCallbackActor(stage, nullptr);
  director.clearStage();
  stage.openGates();

  std::vector<const Ledger*> ledgers;
  for (Actor& actor : actors) {
    actor.ledger().collectEvents();
    ledgers.push_back(&actor.ledger());
  }
  for (const Ledger* ledger : ledgers) ledger->awaitCallbacks();
  Ledger::judge(ledgers, tally);
}

int play(uint64_t firstSeed, uint64_t rounds) {
  giveUpAfterAlarms();
  cl_device_id device = Session().device();
  Tally tally;
  for (currentSeed = firstSeed; currentSeed < firstSeed + rounds; ++currentSeed) {
    alarm(kRoundSeconds);
    playRound(device, currentSeed, tally);
  }
  std::printf("%" PRIu64 " commands, of which %" PRIu64 " failed as they should; %" PRIu64 " user events, %" PRIu64
              " callbacks, %" PRIu64 " builds\n",
              tally.commands, tally.failedCommands, tally.userEvents, tally.callbacks, tally.builds);
  require(tally.failedCommands > 0 && tally.failedCommands < tally.commands / 2, "some commands fail and most run");
  return 0;
}

}  // namespace

void giveUp(const std::string& problem) {
  std::fprintf(stderr, "seed %" PRIu64 ": %s\n", currentSeed.load(), problem.c_str());
  std::abort();
}

}  // namespace weft::test

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: random_sequences FIRST_SEED ROUNDS");
  return weft::test::play(std::stoull(argv[1]), std::stoull(argv[2]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
