#include "support/fork.hpp"

#include <pthread.h>

namespace weft {
namespace {

[[gnu::constructor]] void countForks() {
  pthread_atfork(nullptr, nullptr, [] { ++forksSoFar; });
}

}  // namespace

constinit std::atomic<uint32_t> forksSoFar = 0;

}  // namespace weft
