#include "core/fork.hpp"

#include <pthread.h>

#include "core/error.hpp"

namespace weft {
namespace {

std::atomic<unsigned> refusals{0};

[[gnu::constructor]] void watchForks() {
  pthread_atfork(nullptr, nullptr, [] { isForkedChild = refusals != 0; });
}

}  // namespace

std::atomic<bool> isForkedChild{false};

void refuseForkedChildren() { ++refusals; }

ForkRefusal::ForkRefusal() { ++refusals; }

ForkRefusal::~ForkRefusal() { --refusals; }

void failInForkedChild() {
  fail(CL_OUT_OF_RESOURCES,
       "this process was forked during a build or after its parent ran OpenCL commands; fork earlier, or call exec");
}

}  // namespace weft
