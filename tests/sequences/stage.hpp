// The objects that all threads of a round use, and replace as they please.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "sequences/ledger.hpp"

namespace weft::test {

using Words = std::vector<cl_uint>;

// A cell is a square of words. A row's size is the alignment of a sub-buffer.
inline constexpr size_t kSide = 32;
inline constexpr size_t kRowBytes = kSide * sizeof(cl_uint);

struct Queue {
  Held<cl_command_queue> handle;
  uint64_t id = Step::kNoQueue;
  bool inOrder = true;
};

// Something to wait for.
struct Mark {
  Step* step = nullptr;
  Held<cl_event> event;
  Queue queue;  // none for a user event
};

// A buffer or an image. Its commands form a chain, whichever threads and queues they come from.
struct Cell {
  std::mutex mutex;  // only ever tried, as its holder may be waiting for a callback
  Held<cl_mem> memory;
  bool isImage = false;
  std::shared_ptr<Words> model;
  Mark last;
};

struct Program {
  Held<cl_program> handle;
  cl_uint salt = 0;  // its kernels add this, so that another program's code would show
};

// A user event, and how it is to end.
struct Gate {
  enum class Fate : uint8_t { Complete, Fail, Abandon };

  // Drops the last reference.
  void open();

  Step* step = nullptr;
  Held<cl_event> event;
  Fate fate = Fate::Complete;
};

class Actor;

struct Stage {
  // Runs on the thread of the callbacks, unless the round is closing.
  void actInCallback();
  void leaveToGatekeeper(Gate gate);
  void openGates();

  cl_device_id device = nullptr;
  Held<cl_context> context;
  std::array<Slot<Queue>, 4> queues;
  std::array<Cell, 8> cells;
  std::array<Slot<Program>, 2> programs;
  Slot<Held<cl_program>> contested;  // any thread may build it at any time
  std::array<Slot<Mark>, 6> recent;

  std::mutex callbackMutex;
  Actor* callbackActor = nullptr;

  std::mutex gatesMutex;
  std::vector<Gate> gates;
};

}  // namespace weft::test
