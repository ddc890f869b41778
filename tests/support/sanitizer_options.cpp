// Linked into every executable of a sanitized build, so that each runs by hand as it does under CTest.

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers look these up.
#pragma GCC visibility push(default)
extern "C" {

// LLVM's allocators are inline. Instrumented copies would poison memory that the copies in its archives hand out.
const char* __asan_default_options() { return "allow_user_poisoning=0:allocator_may_return_null=1"; }

const char* __ubsan_default_options() { return "print_stacktrace=1"; }

const char* __tsan_default_options() { return "halt_on_error=1:allocator_may_return_null=1:atexit_sleep_ms=0"; }
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)
