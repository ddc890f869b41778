#pragma once

#include "core/command.hpp"

namespace weft::cpu {

// Passes each step on to a launch. Tools override the steps that they watch.
class WrappedLaunch : public Command {
 public:
  explicit WrappedLaunch(std::unique_ptr<Command> launch) : launch_(std::move(launch)) {}

  Workload forecast() const override { return launch_->forecast(); }
  Workload prepare(unsigned workers) override { return launch_->prepare(workers); }
  void run(size_t begin, size_t end, WorkerSlot& slot) override { launch_->run(begin, end, slot); }
  void finish() override { launch_->finish(); }

 private:
  std::unique_ptr<Command> launch_;
};

}  // namespace weft::cpu
