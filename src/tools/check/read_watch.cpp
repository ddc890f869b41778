#include "tools/check/read_watch.hpp"

#include <dlfcn.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "support/target/machine.hpp"

namespace weft::check {
namespace {

// A header, and then room for the first samples.
size_t mappedBytes() { return 2 * static_cast<size_t>(getpagesize()); }

const void* libraryOf(const void* code) {
  Dl_info library{};
  return dladdr(code, &library) != 0 ? library.dli_fbase : nullptr;
}

}  // namespace

ReadWatch::ReadWatch(uintptr_t address) {
  perf_event_attr event{};
  event.type = PERF_TYPE_BREAKPOINT;
  event.size = sizeof event;
  event.bp_type = HW_BREAKPOINT_RW;
  event.bp_addr = address;
  event.bp_len = HW_BREAKPOINT_LEN_1;
  event.sample_period = 1;
  event.sample_type = PERF_SAMPLE_IP;
  event.exclude_kernel = event.exclude_hv = 1;
  const auto descriptor = static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
  if (descriptor < 0) return;
  // The mapping keeps the event alive.
  void* pages = mmap(nullptr, mappedBytes(), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  close(descriptor);
  if (pages != MAP_FAILED) pages_ = pages;
}

ReadWatch::~ReadWatch() {
  if (pages_) munmap(pages_, mappedBytes());
}

std::optional<uintptr_t> ReadWatch::firstUser() const {
  if (!pages_) return std::nullopt;
  struct Sample {
    perf_event_header header;
    uint64_t address;
  };
  auto& header = *static_cast<perf_event_mmap_page*>(pages_);
  const uint64_t end = std::atomic_ref(header.data_head).load(std::memory_order_acquire);
  Sample sample{};
  for (uint64_t at = 0; at + sizeof sample <= std::min<uint64_t>(end, header.data_size); at += sample.header.size) {
    std::memcpy(&sample, static_cast<const std::byte*>(pages_) + header.data_offset + at, sizeof sample);
    const void* library =
        sample.header.type == PERF_RECORD_SAMPLE ? libraryOf(std::bit_cast<const void*>(sample.address)) : nullptr;
    if (library && library != libraryOf(reinterpret_cast<const void*>(&libraryOf)) &&
        library != libraryOf(dlsym(RTLD_NEXT, "getpagesize")))
      return sample.address + kWatchedAccessBytes;
  }
  return std::nullopt;
}

}  // namespace weft::check
