// Runs the faulty kernels of symptoms.cl, for docs/debugging.md.
// Usage: example_symptoms crash|hang|nan|picture [BUILD_OPTIONS]
#include <array>
#include <fstream>
#include <numeric>
#include <sstream>

#include "example.hpp"

namespace {

constexpr size_t kKeys = 64;
constexpr size_t kSide = 32;

void runOnKeys(const Example& example, const cl::Program& program, const std::string& symptom) {
  std::vector<cl_uint> keys(kKeys);
  std::iota(keys.begin(), keys.end(), 1);
  keys[42] = 0;  // the kernels that hang and that make a NaN do not expect this
  const cl::Buffer in = example.upload(keys);
  const cl::Buffer out(example.context, CL_MEM_WRITE_ONLY, kKeys * sizeof(cl_uint));
  cl::Kernel kernel(program, symptom == "crash" ? "mark" : symptom == "hang" ? "count_steps" : "log_scale");
  weft::set_args(kernel, in, out);
  example.queue.enqueueNDRangeKernel(kernel, cl::NullRange, kKeys);
}

void drawPicture(const Example& example, const cl::Program& program) {
  const auto image = [&] { return cl::Image2D(example.context, 0, {CL_R, CL_FLOAT}, kSide, kSide); };
  const std::array images{image(), image(), image()};
  cl::Kernel ramp(program, "ramp");
  weft::set_args(ramp, images[0]);
  example.queue.enqueueNDRangeKernel(ramp, cl::NullRange, {kSide, kSide});
  cl::Kernel blur(program, "blur");
  for (const size_t pass : {0, 1}) {
    weft::set_args(blur, images[pass], images[pass + 1]);
    example.queue.enqueueNDRangeKernel(blur, cl::NullRange, {kSide, kSide});
  }
}

}  // namespace

int main(int count, char** arguments) {
  return runExample([&](const Example& example) {
    if (count < 2) throw std::runtime_error("name a symptom: crash, hang, nan or picture");
    std::ostringstream source;
    source << std::ifstream(WEFT_EXAMPLES_DIR "/symptoms.cl").rdbuf();
    const cl::Program program = example.build(source.str(), count > 2 ? arguments[2] : "");
    const std::string symptom = arguments[1];
    symptom == "picture" ? drawPicture(example, program) : runOnKeys(example, program, symptom);
    return example.queue.finish() == CL_SUCCESS;
  });
}
