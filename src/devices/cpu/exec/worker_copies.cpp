#include "devices/cpu/exec/worker_copies.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <boost/align/align_up.hpp>
#include <cstring>
#include <functional>
#include <limits>

#include "support/sync.hpp"

namespace weft::cpu {
namespace {

// Inactive lanes apply the identity to elements near a copy, so the memory around it must be this worker's own.
// An update a little outside a buffer must not crash, nor land in another copy. Pages has margins of its own size, so
// the least capacity gives copies the margins that buffers have. The gap's odd part spreads them over the cache's sets.
constexpr size_t kMinCapacity = size_t{2} << 20;
constexpr size_t kGapBytes = (size_t{256} << 10) + 5 * kMaxAlignment;

size_t strideOf(const CopiedBuffer& buffer) {
  return boost::alignment::align_up(buffer.memory.size(), kMaxAlignment) + kGapBytes;
}

// Calls `visit` with the kind's identity, and with its operation on values of the identity's type.
template <class Unsigned, class Real, class Visitor>
void visitKind(UpdateKind kind, Visitor visit) {
  using Signed = std::make_signed_t<Unsigned>;
  constexpr Unsigned kOnes = ~Unsigned{0};
  switch (kind) {
    case UpdateKind::Add: return visit(Unsigned{0}, std::plus());
    case UpdateKind::And: return visit(kOnes, std::bit_and());
    case UpdateKind::Or: return visit(Unsigned{0}, std::bit_or());
    case UpdateKind::Xor: return visit(Unsigned{0}, std::bit_xor());
    case UpdateKind::SignedMin: return visit(std::numeric_limits<Signed>::max(), std::ranges::min);
    case UpdateKind::SignedMax: return visit(std::numeric_limits<Signed>::min(), std::ranges::max);
    case UpdateKind::UnsignedMin: return visit(kOnes, std::ranges::min);
    case UpdateKind::UnsignedMax: return visit(Unsigned{0}, std::ranges::max);
    case UpdateKind::RealAdd: return visit(-Real{0}, std::plus());
  }
}

template <class Visitor>
void visitKind(const UpdatedBuffer& use, Visitor visit) {
  use.isWide ? visitKind<uint64_t, double>(use.kind, visit) : visitKind<uint32_t, float>(use.kind, visit);
}

template <class T>
auto bitsOf(T value) {
  return std::bit_cast<std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>(value);
}

// An element that still holds the identity is left alone, so that a signalling NaN, say, keeps its bits.
template <class T, class Operation>
void mergeElements(T* buffer, const T* copy, size_t count, T identity, Operation operation) {
  for (size_t i = 0; i < count; ++i) {
    if (bitsOf(copy[i]) == bitsOf(identity)) continue;
    const std::atomic_ref element(buffer[i]);
    T seen = element.load(std::memory_order_relaxed);
    while (!element.compare_exchange_weak(seen, operation(seen, copy[i]), std::memory_order_relaxed)) {
    }
  }
}

// Passes over untouched cache lines with one test, which the compiler vectorizes.
template <class T, class Operation>
void mergeRange(T* buffer, const T* copy, size_t begin, size_t end, T identity, Operation operation) {
  constexpr size_t kLine = kCacheLineBytes / sizeof(T);
  for (; begin + kLine <= end; begin += kLine) {
    decltype(bitsOf(identity)) differences = 0;
    for (size_t i = 0; i < kLine; ++i) differences |= bitsOf(copy[begin + i]) ^ bitsOf(identity);
    if (differences != 0) mergeElements(buffer + begin, copy + begin, kLine, identity, operation);
  }
  mergeElements(buffer + begin, copy + begin, end - begin, identity, operation);
}

}  // namespace

uint32_t WorkerCopies::substitute(const CopyPlan& plan, const ArgumentChunk*& arguments, unsigned worker) {
  if (!plan_) {
    plan_ = &plan;
    worker_ = worker;
    try {
      setUp(arguments);
    } catch (const std::bad_alloc&) {
      return 0;
    }
  }
  if (copiedBuffers_ != 0) arguments = arguments_.data();
  return copiedBuffers_;
}

void WorkerCopies::setUp(const ArgumentChunk* arguments) {
  arguments_.assign(arguments, arguments + plan_->argumentChunks());
  size_t bytes = 0;
  for (const CopiedBuffer& buffer : plan_->buffers()) bytes += strideOf(buffer);
  if (!memory_ || bytes > capacity_) {
    memory_.reset();
    capacity_ = std::max(bytes, kMinCapacity);
    memory_ = std::make_unique<Pages>(capacity_);
    if (bytes > kMinCapacity) memory_->expectUse(bytes);
  }
  std::byte* copy = memory_->data();
  for (const CopiedBuffer& buffer : plan_->buffers()) {
    visitKind(buffer.use, [&]<class T>(T identity, auto /*operation*/) {
      std::fill_n(reinterpret_cast<T*>(copy), buffer.memory.size() / sizeof(T), identity);
    });
    std::memcpy(reinterpret_cast<std::byte*>(arguments_.data()) + buffer.slotOffset, &copy, sizeof copy);
    copiedBuffers_ |= buffer.bit;
    copies_.push_back(copy);
    copy += strideOf(buffer);
  }
}

void WorkerCopies::merge() noexcept {
  for (size_t index = 0; index < copies_.size(); ++index) {
    const CopiedBuffer& buffer = plan_->buffers()[index];
    visitKind(buffer.use, [&]<class T>(T identity, auto operation) {
      T* elements = reinterpret_cast<T*>(buffer.memory.data());
      const T* copy = reinterpret_cast<const T*>(copies_[index]);
      const size_t count = buffer.memory.size() / sizeof(T);
      // Workers finish at about the same time, so each starts at a place of its own.
      const size_t start = count * (worker_ % plan_->workers()) / plan_->workers();
      mergeRange(elements, copy, start, count, identity, operation);
      mergeRange(elements, copy, 0, start, identity, operation);
    });
  }
  copies_.clear();
  copiedBuffers_ = 0;
  plan_ = nullptr;
}

}  // namespace weft::cpu
