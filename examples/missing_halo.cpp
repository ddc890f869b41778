// The bug that docs/debugging.md tracks down. Smoothing should leave a flat signal flat.
#include "example.hpp"

namespace {

constexpr const char* kSource = R"(float blend(local const float* tile, int at) {
  return 0.25f * tile[at - 1] + 0.5f * tile[at] + 0.25f * tile[at + 1];
}

kernel void smooth(global const float* in, global float* out, int count) {
  local float tile[8 + 2];
  int i = get_global_id(0), lane = get_local_id(0);
  tile[lane + 1] = in[i];
  if (lane == 0)
    tile[0] = in[max(i - 1, 0)];
  if (lane == get_local_size(0))
    tile[lane + 2] = in[min(i + 1, count - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = blend(tile, lane + 1);
}
)";

constexpr int kCount = 16;

bool smooth(const Example& example) {
  std::vector<float> signal(kCount, 4);
  const cl::Buffer in = example.upload(signal);
  const cl::Buffer out(example.context, CL_MEM_WRITE_ONLY, kCount * sizeof(float));
  cl::Kernel kernel(example.build(kSource), "smooth");
  weft::set_args(kernel, in, out, kCount);
  example.queue.enqueueNDRangeKernel(kernel, cl::NullRange, kCount, 8);

  const std::vector<float> smoothed = example.download<float>(out);
  for (const float value : smoothed) std::printf("%g ", value);
  std::puts("");
  return smoothed == signal;
}

}  // namespace

int main() { return runExample(smooth); }
