#pragma once

#include <cstdint>
#include <optional>

namespace weft::check {

// Sees whether the calling thread touches one byte, with a debug register of the CPU's and no signal. It sees nothing
// where the system forbids perf events, or once the thread's few registers are taken.
class ReadWatch {
 public:
  explicit ReadWatch(uintptr_t address);
  ReadWatch(const ReadWatch&) = delete;
  ~ReadWatch();

  // Just past the first instruction of the application's that has touched it. Those of the C library do not count: they
  // make Weft's copies, and read past the ends of strings.
  std::optional<uintptr_t> firstUser() const;

 private:
  void* pages_ = nullptr;
};

}  // namespace weft::check
