// A 1D texture over the host's own memory turns 16-bit samples into floats, in a program loaded from its binary.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "example.hpp"

namespace {

constexpr const char* kSource = R"(
#include <CL/weft_texture_kernel.h>

kernel void promote(WEFT_BINDING(short, samples), global float* out) {
  out[get_global_id(0)] = WEFT_FETCH(float, samples, get_global_id(0));
})";

// An application would build once and ship these bytes.
cl::Program loadedFromBinary(const Example& example) {
  const cl::Program::Binaries binaries = example.build(kSource).getInfo<CL_PROGRAM_BINARIES>();
  cl::Program program(example.context, {example.device}, {binaries.front()});
  program.build();
  return program;
}

bool promote(const Example& example) {
  std::vector<int16_t> samples(1 << 16);
  std::iota(samples.begin(), samples.end(), INT16_MIN);  // every code
  const auto texture =
      weft::texture_binding<int16_t>::over_host_memory(example.context, samples, weft::read_mode::normalized_float);

  const cl::Kernel kernel(loadedFromBinary(example), "promote");
  const cl::Buffer out(example.context, CL_MEM_WRITE_ONLY, samples.size() * sizeof(float));
  weft::set_args(kernel, texture, out);
  example.queue.enqueueNDRangeKernel(kernel, cl::NullRange, samples.size());
  const std::vector<float> promoted = example.download<float>(out);

  // Weft gives the quotient exactly. OpenCL allows an error of 1.5 ulp.
  size_t exact = 0;
  size_t close = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    const float quotient = std::max(-1.0f, samples[i] / 32767.0f);
    exact += promoted[i] == quotient;
    close += std::abs(promoted[i] - quotient) <= 2 * FLT_EPSILON * std::abs(quotient);
  }
  std::printf("of %zu codes, %zu are exact and %zu within OpenCL's bound\n", samples.size(), exact, close);
  return close == samples.size();
}

}  // namespace

int main() { return runExample(promote); }
