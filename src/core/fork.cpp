#include "core/fork.hpp"

#include <pthread.h>

#include <mutex>

#include "core/error.hpp"

namespace weft {

std::atomic<bool> isForkedChild{false};

void refuseForkedChildren() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { isForkedChild = true; }); });
}

void failInForkedChild() {
  fail(CL_OUT_OF_RESOURCES,
       "this process was forked after its parent ran OpenCL commands; fork before the first command, or call exec");
}

}  // namespace weft
