// nan: the operations that have made a NaN or an infinity, by the tokens that the kernel carries along with those.
#pragma once

#include <span>
#include <unordered_map>

#include "tools/check/carried_marks.hpp"
#include "tools/check/incidents.hpp"

namespace weft::check {

class NanOrigins {
 public:
  NanOrigins(const LaunchState& launch, IncidentLog& log) : launch_(launch), log_(log) {}

  // Once the work-items that have run so far are done.
  void forget() {
    marks_.clear();
    shared_ = 0;
  }

  // Returns a token, which is never 0.
  uint32_t make(Actor actor, const NanOperands& operands);
  // These take a token for each component. A store to a buffer or an image is a finding.
  void store(Actor actor, uint32_t object, uint64_t offset, std::span<const uint32_t> tokens);
  void load(Actor actor, uint32_t object, uint64_t offset, std::span<uint32_t> tokens) const;
  // After a block has been copied.
  void move(Actor actor, uint32_t object, uint64_t offset, uint64_t bytes, uint32_t source, uint64_t sourceOffset);
  // For group functions, whose results come of other work-items' operands. Returns the last token that was not 0.
  uint32_t share(uint32_t token) { return shared_ = token != 0 ? token : shared_; }

 private:
  struct Making {
    uint64_t item;
    NanOperands operands;
  };
  // The latest operations at one site that made a NaN or an infinity.
  struct Makings {
    std::vector<Making> ring;
    uint64_t count = 0;
  };

  void report(Actor store, uint32_t object, uint32_t token);

  const LaunchState& launch_;
  IncidentLog& log_;
  CarriedMarks marks_;
  uint32_t shared_ = 0;
  std::unordered_map<uint32_t, Makings> bySite_;
};

}  // namespace weft::check
