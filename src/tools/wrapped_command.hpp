#pragma once

#include "core/command.hpp"

namespace weft {

// Passes each step on to a command. Tools override the steps that they watch.
class WrappedCommand : public Command {
 public:
  explicit WrappedCommand(std::unique_ptr<Command> command) : command_(std::move(command)) {}

  Workload forecast() const override { return command_->forecast(); }
  Workload prepare(unsigned workers) override { return command_->prepare(workers); }
  void run(size_t begin, size_t end, WorkerSlot& slot) override { command_->run(begin, end, slot); }
  void finish() override { command_->finish(); }

  // The outermost of a command's wrappers that is a T, or null.
  template <class T>
  static const T* find(const Command* command) {
    for (; const auto* wrapper = dynamic_cast<const WrappedCommand*>(command); command = wrapper->command_.get())
      if (const auto* found = dynamic_cast<const T*>(wrapper)) return found;
    return nullptr;
  }

 protected:
  Command& wrapped() const { return *command_; }

 private:
  std::unique_ptr<Command> command_;
};

}  // namespace weft
