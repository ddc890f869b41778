#include "devices/cpu/exec/host_transfer.hpp"

#include <algorithm>
#include <cstring>

namespace weft::cpu {
namespace {

// A second thread pays only for more than this.
constexpr size_t kPieceBytes = 256 << 10;
// A fill repeats its pattern to about this length, and copies that.
constexpr size_t kStampBytes = 4096;

std::byte* rowStart(const Strided& region, size_t row, size_t slice) {
  return region.data + row * region.rowPitch + slice * region.slicePitch;
}

// Makes one long row of rows that follow each other without a gap in both regions, and then the same for slices.
Size3 joinRows(Size3 extent, const Strided& a, const Strided& b) {
  if (a.rowPitch == extent[0] && b.rowPitch == extent[0]) extent = {extent[0] * extent[1], 1, extent[2]};
  if (extent[1] == 1 && a.slicePitch == extent[0] && b.slicePitch == extent[0]) extent = {extent[0] * extent[2], 1, 1};
  return extent;
}

// Numbers a region's bytes row by row, and cuts them into pieces at multiples of `unit`.
class RegionCommand : public Command {
 public:
  RegionCommand(const Size3& extent, size_t unit) : extent_(extent), pieceBytes_(kPieceBytes / unit * unit) {}

  Workload prepare(unsigned /*workers*/) override { return {(totalBytes() + pieceBytes_ - 1) / pieceBytes_}; }

 protected:
  template <class Visit>
  void forEachRun(size_t beginPiece, size_t endPiece, Visit visit) const {
    const size_t first = beginPiece * pieceBytes_;
    size_t x = first % extent_[0];
    size_t row = first / extent_[0] % extent_[1];
    size_t slice = first / extent_[0] / extent_[1];
    for (size_t left = std::min(endPiece * pieceBytes_, totalBytes()) - first; left > 0; x = 0) {
      const size_t bytes = std::min(left, extent_[0] - x);
      visit(x, row, slice, bytes);
      left -= bytes;
      if (++row < extent_[1]) continue;
      row = 0;
      ++slice;
    }
  }

 private:
  size_t totalBytes() const { return extent_[0] * extent_[1] * extent_[2]; }

  Size3 extent_;
  size_t pieceBytes_;
};

class Copy final : public RegionCommand {
 public:
  Copy(Strided to, Strided from, const Size3& extent)
      : RegionCommand(joinRows(extent, to, from), 1), to_(std::move(to)), from_(std::move(from)) {}

  // Reading a CL_MEM_USE_HOST_PTR object into its own memory is allowed, and memmove returns at once from that.
  void run(size_t begin, size_t end, WorkerSlot& /*slot*/) override {
    forEachRun(begin, end, [this](size_t x, size_t row, size_t slice, size_t bytes) {
      std::memmove(rowStart(to_, row, slice) + x, rowStart(from_, row, slice) + x, bytes);
    });
  }

 private:
  Strided to_;
  Strided from_;
};

class Fill final : public RegionCommand {
 public:
  Fill(Strided to, const Size3& extent, std::span<const std::byte> pattern)
      : RegionCommand(joinRows(extent, to, to), pattern.size()), to_(std::move(to)), patternBytes_(pattern.size()) {
    std::ranges::copy(pattern, pattern_.begin());
    if (std::ranges::all_of(pattern, [&](std::byte b) { return b == pattern[0]; })) patternBytes_ = 1;
  }

  void run(size_t begin, size_t end, WorkerSlot& /*slot*/) override {
    forEachRun(begin, end, [this](size_t x, size_t row, size_t slice, size_t bytes) {
      fillRun(rowStart(to_, row, slice) + x, bytes);
    });
  }

 private:
  void fillRun(std::byte* start, size_t bytes) const {
    if (patternBytes_ == 1) {
      std::memset(start, static_cast<int>(pattern_[0]), bytes);
      return;
    }
    std::memcpy(start, pattern_.data(), patternBytes_);
    for (size_t filled = patternBytes_, stamp = filled; filled < bytes;) {
      std::memcpy(start + filled, start, std::min(stamp, bytes - filled));
      filled += stamp;
      if (stamp < kStampBytes) stamp = filled;
    }
  }

  Strided to_;
  size_t patternBytes_;
  std::array<std::byte, kMaxPatternBytes> pattern_;
};

void expectWrite(const Strided& to, const Size3& extent) {
  if (to.owner) to.owner->allocation().expectUse(extent[0] * extent[1] * extent[2]);
}

}  // namespace

std::unique_ptr<Command> makeHostCopy(Strided to, Strided from, const Size3& extent) {
  expectWrite(to, extent);
  return std::make_unique<Copy>(std::move(to), std::move(from), extent);
}

std::unique_ptr<Command> makeHostFill(Strided to, const Size3& extent, std::span<const std::byte> pattern) {
  expectWrite(to, extent);
  return std::make_unique<Fill>(std::move(to), extent, pattern);
}

}  // namespace weft::cpu
