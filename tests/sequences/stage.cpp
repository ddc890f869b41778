#include "sequences/stage.hpp"

#include "sequences/actor.hpp"

namespace weft::test {

void Gate::open() {
  constexpr cl_int kOwnError = -1234;
  if (fate != Fate::Abandon) {
    const cl_int status = fate == Fate::Complete ? CL_COMPLETE : kOwnError;
    succeed(clSetUserEventStatus(event.get(), status));
    step->observe(status);
  }
  event = nullptr;
  step->returned = tick();
}

void Stage::actInCallback() {
  const std::lock_guard lock(callbackMutex);
  if (callbackActor) callbackActor->act();
}

void Stage::leaveToGatekeeper(Gate gate) {
  const std::lock_guard lock(gatesMutex);
  gates.push_back(std::move(gate));
}

// The newest first, so that commands become ready in another order than they were queued.
void Stage::openGates() {
  std::vector<Gate> due;
  {
    const std::lock_guard lock(gatesMutex);
    due.swap(gates);
  }
  for (; !due.empty(); due.pop_back()) due.back().open();
}

}  // namespace weft::test
