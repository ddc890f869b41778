#include <gtest/gtest.h>

#include <random>

#include "kernels/kernel_generator.hpp"

namespace weft::test {
namespace {

constexpr uint32_t kKernelsPerRun = 30;

std::vector<cl_uint> resultOf(const Session& session, const RandomKernel& kernel, uint32_t seed, const char* options) {
  std::mt19937 random(seed);
  std::vector<cl_uint> input(kInputWords);
  for (cl_uint& word : input) word = random() >> random() % 32;
  std::vector<cl_uint> output(kernel.items * kOutputWordsPerItem);
  std::vector<cl_uint> counters(kCounterWords);
  session.run(Session::kernel(session.build(kernel.source, options)), kernel.range, std::as_const(input), output,
              counters, static_cast<cl_uint>(random() % 40), static_cast<cl_uint>(random()));
  output.insert(output.end(), counters.begin(), counters.end());
  return output;
}

// -cl-opt-disable runs one work-item at a time, unoptimised. For more kernels than CI tries:
//   kernels_tests --gtest_filter='Random*' --gtest_shuffle --gtest_random_seed=1 --gtest_repeat=100
TEST(RandomKernels, AgreeWithUnoptimisedScalarCode) {
  const Session session;
  const uint32_t batch = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  for (uint32_t seed = batch * kKernelsPerRun; seed < (batch + 1) * kKernelsPerRun; ++seed) {
    const RandomKernel kernel = generateKernel(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ", global " + testing::PrintToString(kernel.range.global) +
                 ", local " + testing::PrintToString(kernel.range.local) + ", offset " +
                 testing::PrintToString(kernel.range.offset) + kernel.source);
    ASSERT_EQ(resultOf(session, kernel, seed, "-w"), resultOf(session, kernel, seed, "-w -cl-opt-disable"));
  }
}

}  // namespace
}  // namespace weft::test
