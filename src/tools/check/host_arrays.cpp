#include "tools/check/host_arrays.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <list>
#include <mutex>

#include "support/digest.hpp"
#include "support/text.hpp"
#include "tools/check/findings.hpp"
#include "tools/check/read_watch.hpp"
#include "tools/wrapped_command.hpp"

namespace weft::check {
namespace {

// With more arrays than this, the oldest are no longer watched.
constexpr size_t kMaxArrays = 256;
constexpr size_t kChunkBytes = 64 << 10;
constexpr uint64_t kUnmapped = 0;

// Reads by a system call, as the array may have been freed. Nothing if the system forbids that.
std::optional<uint64_t> digestOf(const ByteRegion& array) {
  std::vector<std::byte> chunk(std::min(array.extent[0], kChunkBytes));
  uint64_t digest = 1;
  for (size_t row = 0; row < array.rowCount(); ++row)
    for (size_t done = 0; done < array.extent[0]; done += chunk.size()) {
      const iovec to{chunk.data(), std::min(chunk.size(), array.extent[0] - done)};
      const iovec from{std::bit_cast<void*>(array.rowStart(row) + done), to.iov_len};
      const ssize_t copied = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
      if (copied < 0 && errno != EFAULT) return std::nullopt;
      if (copied != static_cast<ssize_t>(to.iov_len)) return kUnmapped;
      digest = XXH3_64bits_withSeed(chunk.data(), to.iov_len, digest);
    }
  return digest;
}

struct OwnedArray {
  OwnedArray(const char* call, const ByteRegion& region, bool isFilled)
      : call(call), region(region), isFilled(isFilled) {}

  const char* call;
  ByteRegion region;
  bool isFilled;
  HostCall caller = HostCall::current();
  std::optional<ReadWatch> watch;
  std::optional<uint64_t> digest;           // none while a command may be writing to it
  std::shared_ptr<const EventOrder> order;  // once the transfer has ended
  bool isReported = false;
};

bool overlapsAny(const OwnedArray& array, const std::vector<ByteRegion>& regions) {
  return std::ranges::any_of(regions, [&](const ByteRegion& region) { return region.overlaps(array.region); });
}

void report(OwnedArray& array, const char* deed, std::optional<Place> user = std::nullopt) {
  array.isReported = true;
  Finding finding{.kind = Fault::HostMemory,
                  .message = concat("the host ", deed, " an array of ", array.region.span(), " bytes that ", array.call,
                                    array.isFilled ? " may still have to fill" : " may still have to read",
                                    "; the call does not block, and nothing has waited for it"),
                  .site = concat(array.call, deed),
                  .call = array.call};
  if (user) finding.notes.push_back({"it is touched here", std::move(user)});
  raiseOnHost(std::move(finding), array.caller);
}

void verify(OwnedArray& array) {
  if (array.isReported) return;
  const std::optional<uintptr_t> user = array.watch ? array.watch->firstUser() : std::nullopt;
  const std::optional<Place> place = user ? HostCall(*user).place() : std::nullopt;
  if (const std::optional<uint64_t> now = array.digest ? digestOf(array.region) : std::nullopt;
      now && now != array.digest)
    report(array, now == kUnmapped ? "frees" : "changes", place);
  else if (user)
    report(array, "uses", place);
}

struct Arrays {
  void takeDigest(OwnedArray& array) const {
    if (std::ranges::none_of(writers,
                             [&](const std::vector<ByteRegion>* regions) { return overlapsAny(array, *regions); }))
      array.digest = digestOf(array.region);
  }

  std::mutex mutex;
  std::list<std::shared_ptr<OwnedArray>> owned;
  std::vector<const std::vector<ByteRegion>*> writers;  // that are running
};

PerProcess<Arrays> ofProcess;

Arrays& arrays() { return ofProcess.get(); }

class Writer final : public WrappedCommand {
 public:
  Writer(std::unique_ptr<Command> command, std::vector<ByteRegion> regions)
      : WrappedCommand(std::move(command)), regions_(std::move(regions)) {}
  ~Writer() override {
    const std::lock_guard lock(arrays().mutex);
    std::erase(arrays().writers, &regions_);
  }

  Workload prepare(unsigned workers) override {
    std::unique_lock lock(arrays().mutex);
    arrays().writers.push_back(&regions_);
    for (const auto& array : arrays().owned) {
      if (!overlapsAny(*array, regions_)) continue;
      verify(*array);
      array->digest.reset();
    }
    lock.unlock();
    return WrappedCommand::prepare(workers);
  }

  void finish() override {
    WrappedCommand::finish();
    const std::lock_guard lock(arrays().mutex);
    std::erase(arrays().writers, &regions_);
    for (const auto& array : arrays().owned)
      if (overlapsAny(*array, regions_)) arrays().takeDigest(*array);
  }

 private:
  std::vector<ByteRegion> regions_;
};

class Transfer final : public WrappedCommand {
 public:
  Transfer(std::unique_ptr<Command> command, std::shared_ptr<OwnedArray> array)
      : WrappedCommand(std::move(command)), array_(std::move(array)) {}
  // One that fails, or is never queued, owns nothing any more.
  ~Transfer() override {
    const std::lock_guard lock(arrays().mutex);
    if (!hasRun_) arrays().owned.remove(array_);
  }

  void finish() override {
    WrappedCommand::finish();
    const std::lock_guard lock(arrays().mutex);
    if (!array_->isFilled) verify(*array_);
    hasRun_ = true;
  }

  OwnedArray& array() const { return *array_; }

 private:
  std::shared_ptr<OwnedArray> array_;
  bool hasRun_ = false;
};

}  // namespace

void watchOwnedArray(Observer::CommandSlot transfer, const char* call, const ByteRegion& array, bool fillsIt) {
  const auto owned = std::make_shared<OwnedArray>(call, array, fillsIt);
  if (fillsIt) owned->watch.emplace(array.offset);
  transfer = std::make_unique<Transfer>(std::move(transfer), owned);
  const std::lock_guard lock(arrays().mutex);
  arrays().takeDigest(*owned);
  if (arrays().owned.size() == kMaxArrays) arrays().owned.pop_front();
  arrays().owned.push_back(owned);
}

void announceWrites(Observer::CommandSlot command, std::vector<ByteRegion> regions) {
  command = std::make_unique<Writer>(std::move(command), std::move(regions));
}

void noteTransferEnding(const Command* command, std::shared_ptr<const EventOrder> order) {
  const auto* transfer = WrappedCommand::find<Transfer>(command);
  if (!transfer) return;
  const std::lock_guard lock(arrays().mutex);
  transfer->array().order = std::move(order);
}

// The arrays' digests are not compared: the application may have left the functions that held them.
void judgeUnawaitedArrays() {
  if (!ofProcess.find()) return;
  const std::lock_guard lock(arrays().mutex);
  for (const std::shared_ptr<OwnedArray>& array : arrays().owned) {
    const std::optional<uintptr_t> user = array->watch ? array->watch->firstUser() : std::nullopt;
    if (user && !array->isReported) report(*array, "uses", HostCall(*user).place());
  }
}

void returnOwnedArrays() {
  const std::lock_guard lock(arrays().mutex);
  arrays().owned.remove_if([](const std::shared_ptr<OwnedArray>& array) {
    if (!array->order || !array->order->isKnownToHost()) return false;
    verify(*array);
    return true;
  });
}

}  // namespace weft::check
