// Makes random calls on the stage's objects, and records what each should lead to.
#pragma once

#include <optional>
#include <random>

#include "sequences/stage.hpp"

namespace weft::test {

class Actor {
 public:
  // One that acts in callbacks must not wait for a shared command, which may depend on a later callback.
  Actor(Stage& stage, uint64_t seed, bool mayWait) : stage_(stage), random_(seed), mayWait_(mayWait) {}

  Ledger& ledger() { return ledger_; }

  void setStage();
  void act();
  // Reads each cell once more, then releases all that the stage holds, in a random order and without waiting.
  void clearStage();

 private:
  // What every clEnqueue* takes.
  struct Call {
    cl_command_queue queue;
    cl_bool blocking;
    cl_uint waitCount;
    const cl_event* waitList;
    cl_event* event;
  };

  struct Command {
    const char* name;
    std::vector<Cell*> cells;  // locked
    std::function<cl_int(const Call&)> enqueue;
    std::function<bool()> replay;
    bool blocking = false;
  };

  // Whole rows of a locked cell, through its own memory object or through a new view of it.
  struct Window {
    enum class Form : uint8_t { Any, Buffer, Image };

    size_t offset() const { return origin[1] * kRowBytes; }
    size_t words() const { return region[1] * kSide; }
    size_t bytes() const { return region[1] * kRowBytes; }

    Cell* cell = nullptr;
    Held<cl_mem> memory;
    bool isImage = false;
    std::array<size_t, 3> origin{};
    std::array<size_t, 3> region{};
    std::shared_ptr<cl_uint[]> model;  // from its first word
  };

  size_t below(size_t limit) { return random_() % limit; }
  bool oneIn(size_t count) { return below(count) == 0; }
  template <class Range>
  auto& anyOf(Range& range) {
    return range[below(std::size(range))];
  }

  // actor.cpp: queues, events and callbacks.
  Mark submit(const Command& command);
  Mark submit(const Command& command, const Queue& queue, std::vector<Mark> awaited);
  std::optional<Mark> orderAfter(Cell& cell, const Queue& queue);
  void watch(const Mark& mark);
  Queue makeQueue(bool inOrder);
  void replaceQueue();
  void enqueueFence();
  void enqueueBehindGate();
  void awaitRecent();

  // memory_commands.cpp
  void withCell(void (Actor::*action)(Cell&));
  Window windowOn(Cell& cell, size_t rows, Window::Form form = Window::Form::Any);
  void fillCell(Cell& cell);
  void replaceCell(Cell& cell);
  void readWindow(const Window& from);
  void read(Cell& cell);
  void write(Cell& cell);
  void fill(Cell& cell);
  void copy(Cell& cell);
  void map(Cell& cell);
  void migrate(Cell& cell);
  void runNative(Cell& cell);

  // kernel_commands.cpp
  Program makeProgram();
  void replaceProgram();
  void contestProgram();
  void launch(Cell& cell);
  void launchOnImages(Cell& cell);
  void launchBurst();

  Stage& stage_;
  std::mt19937_64 random_;
  bool mayWait_;
  Ledger ledger_;
};

}  // namespace weft::test
