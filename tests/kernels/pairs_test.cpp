// At the default width these kernels run two vectors at a time, which with AVX-512 is 32 lanes.
#include <gmock/gmock.h>

#include <numeric>

#include "support/session.hpp"

namespace weft::test {
namespace {

using Words = std::vector<cl_uint>;

constexpr cl_uint kItems = 128;
constexpr const char* kSteps = R"(uint steps(uint n) {
                                    uint count = 0;
                                    for (; n > 1; count++) n = n & 1 ? 3 * n + 1 : n / 2;
                                    return count;
                                  })";

cl_uint steps(cl_uint n) {
  cl_uint count = 0;
  for (; n > 1; ++count) n = n % 2 != 0 ? 3 * n + 1 : n / 2;
  return count;
}

class Pairs : public testing::Test, public Session {};

TEST_F(Pairs, EitherHalfMayBeIdleAtANearbyLoad) {
  Words table(kItems);
  std::iota(table.begin(), table.end(), 1000);
  for (const cl_uint first : {0, 7, 16, 31}) {
    Words out(kItems);
    run(std::string(kSteps) + R"(kernel void k(global uint* out, global const uint* table, uint first) {
                                   uint id = get_global_id(0);
                                   if (id % 32 >= first) out[id] = table[(id - first) / 3] + steps(id);
                                 })",
        {{kItems}}, out, table, first);
    for (cl_uint id = 0; id < kItems; ++id)
      ASSERT_EQ(out[id], id % 32 >= first ? 1000 + (id - first) / 3 + steps(id) : 0) << id << " from " << first;
  }
}

TEST_F(Pairs, BothHalvesCrossABarrierAndCountOnce) {
  Words out(kItems);
  Words total(1);
  run(std::string(kSteps) + R"(kernel void k(global uint* out, global uint* total) {
                                 local uint tile[64];
                                 uint own = steps(get_global_id(0));
                                 tile[get_local_id(0)] = own;
                                 barrier(CLK_LOCAL_MEM_FENCE);
                                 out[get_global_id(0)] = 1000 * own + tile[63 - get_local_id(0)];
                                 if (own & 1) atomic_add(total, own);
                               })",
      {{kItems}, {64}}, out, total);
  cl_uint oddTotal = 0;
  for (cl_uint id = 0; id < kItems; ++id) {
    ASSERT_EQ(out[id], 1000 * steps(id) + steps(id ^ 63)) << id;
    oddTotal += steps(id) % 2 * steps(id);
  }
  EXPECT_EQ(total[0], oddTotal);
}

}  // namespace
}  // namespace weft::test
