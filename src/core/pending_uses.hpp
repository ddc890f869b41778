#pragma once

#include <future>
#include <memory>
#include <mutex>
#include <utility>

namespace weft {

// Lets a thread wait for the commands that may use some memory. Any thread may call these.
class PendingUses {
 public:
  // A command keeps this until it ends.
  using Use = std::shared_ptr<const void>;

  Use begin() {
    const std::lock_guard lock(mutex_);
    return current_;
  }

  // Returns once all the uses that began before have ended. Later ones do not hold it up.
  void awaitEarlier() {
    std::unique_lock lock(mutex_);
    const std::future<void> ended = current_->ended.get_future();
    current_->next = std::make_shared<Period>();
    current_ = std::shared_ptr(current_->next);
    lock.unlock();
    ended.wait();
  }

 private:
  // The uses between two waits. It keeps the next period from ending first.
  struct Period {
    ~Period() { ended.set_value(); }

    std::promise<void> ended;
    std::shared_ptr<Period> next;
  };

  std::mutex mutex_;
  std::shared_ptr<Period> current_ = std::make_shared<Period>();
};

}  // namespace weft
