// The part of Actor that builds programs and launches their kernels.
#include <algorithm>

#include "sequences/actor.hpp"

namespace weft::test {
namespace {

constexpr const char* kSource = R"(
  kernel void scale(global uint* words, uint first, uint term) {
    global uint* word = words + first + get_global_id(0);
    *word = *word * 3 + term + SALT;
  }
  kernel void mirror(global uint* words, uint first, uint term, local uint* row) {
    global uint* word = words + first + get_global_id(0);
    row[get_local_id(0)] = *word;
    barrier(CLK_LOCAL_MEM_FENCE);
    *word = row[get_local_size(0) - 1 - get_local_id(0)] + term + SALT;
  }
  kernel void paint(write_only image2d_t to, int toRow, read_only image2d_t from, int fromRow, sampler_t sampler) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(to, at + (int2)(0, toRow), read_imageui(from, sampler, at + (int2)(0, fromRow)) ^ SALT);
  })";

Held<cl_program> fromSource(cl_context context, const char* source) {
  return create(clCreateProgramWithSource, context, 1, &source, nullptr);
}

Held<cl_program> fromBinaryOf(const Held<cl_program>& original, const Stage& stage) {
  const auto size = info<size_t>(clGetProgramInfo, original.get(), CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char* bytes = binary.data();
  succeed(clGetProgramInfo(original.get(), CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr));
  return create(clCreateProgramWithBinary, stage.context.get(), 1, &stage.device, &size, &bytes, nullptr);
}

void CL_CALLBACK countIfBuilt(cl_program program, void* count) {
  *static_cast<size_t*>(count) += info<size_t>(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS) == 3;
}

void buildWithCallback(const Held<cl_program>& program, const std::string& options) {
  size_t calls = 0;
  succeed(clBuildProgram(program.get(), 0, nullptr, options.c_str(), countIfBuilt, &calls));
  require(calls == 1, "a build's callback is called once, when the program is built");
}

// Each launch has a kernel of its own, as only one thread may set a kernel's arguments.
template <class... Args>
Held<cl_kernel> kernelWith(const Program& program, const char* name, const Args&... args) {
  Held<cl_kernel> kernel = create(clCreateKernel, program.handle.get(), name);
  cl_uint index = 0;
  (succeed(clSetKernelArg(kernel.get(), index++, sizeof args, &args)), ...);
  return kernel;
}

cl_uint scaled(cl_uint word, cl_uint term) { return word * 3 + term; }

}  // namespace

Program Actor::makeProgram() {
  // Few salts, so that threads meet at one entry if there is a cache.
  const cl_uint salt = 1 + below(4);
  const std::string options = "-DSALT=" + std::to_string(salt);
  Held<cl_program> program = fromSource(stage_.context.get(), kSource);
  ledger_.countBuild();
  if (oneIn(4))
    require(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr) == CL_BUILD_PROGRAM_FAILURE,
            "the program needs its macro");
  if (oneIn(3)) {
    cl_program object = program.get();
    succeed(clCompileProgram(object, 0, nullptr, options.c_str(), 0, nullptr, nullptr, nullptr, nullptr));
    program = create(clLinkProgram, stage_.context.get(), 0, nullptr, "", 1, &object, nullptr, nullptr);
  } else {
    buildWithCallback(program, options);
  }
  if (oneIn(3)) {
    program = fromBinaryOf(program, stage_);
    buildWithCallback(program, "");
  }
  return {program, salt};
}

// No kernel of it has run, so the threads that pick it up meet in its first launches.
void Actor::replaceProgram() { anyOf(stage_.programs).set(makeProgram()); }

void Actor::contestProgram() {
  Held<cl_program> program = stage_.contested.get();
  if (!program || oneIn(8)) {
    program = fromSource(stage_.context.get(), "kernel void k(int a, int b) {}");
    stage_.contested.set(program);
  }
  const cl_int built = clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr);
  require(built == CL_SUCCESS || built == CL_INVALID_OPERATION, "a build succeeds unless the program is busy");
  if (built == CL_SUCCESS) ledger_.countBuild();
  cl_int status = CL_SUCCESS;
  if (const Held<cl_kernel> kernel(clCreateKernel(program.get(), "k", &status), /*add_ref=*/false); kernel)
    require(info<cl_uint>(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS) == 2, "the kernel is whole");
  else
    require(status == CL_INVALID_PROGRAM_EXECUTABLE, "a kernel is refused only during a build");
}

void Actor::launch(Cell& cell) {
  if (cell.isImage) return;
  const Program program = anyOf(stage_.programs).get();
  const Window window = windowOn(cell, 4 + below(kSide - 3), Window::Form::Buffer);
  const cl_uint term = random_();
  const bool mirrors = oneIn(3);
  const size_t items = !mirrors && oneIn(8) ? 1 : window.words();
  const auto enqueue = [&](const Call& call) {
    const cl_uint first = window.origin[1] * kSide;
    const auto kernel = kernelWith(program, mirrors ? "mirror" : "scale", window.memory.get(), first, term);
    if (mirrors) succeed(clSetKernelArg(kernel.get(), 3, kRowBytes, nullptr));
    if (items == 1) return clEnqueueTask(call.queue, kernel.get(), call.waitCount, call.waitList, call.event);
    return clEnqueueNDRangeKernel(call.queue, kernel.get(), 1, nullptr, &items, &kSide, call.waitCount, call.waitList,
                                  call.event);
  };
  const auto replay = [model = window.model, items, mirrors, sum = term + program.salt] {
    cl_uint* words = model.get();
    for (size_t row = 0; mirrors && row < items; row += kSide) std::reverse(words + row, words + row + kSide);
    for (size_t i = 0; i < items; ++i) words[i] = mirrors ? words[i] + sum : scaled(words[i], sum);
    return true;
  };
  submit({"a launch", {&cell}, enqueue, replay});
}

void Actor::launchOnImages(Cell& cell) {
  Cell& other = anyOf(stage_.cells);
  if (&other == &cell) return;
  const std::unique_lock lock(other.mutex, std::try_to_lock);
  if (!lock) return;
  const Program program = anyOf(stage_.programs).get();
  const Window to = windowOn(cell, 4 + below(kSide - 3), Window::Form::Image);
  const Window from = windowOn(other, to.region[1], Window::Form::Image);
  const auto enqueue = [&](const Call& call) {
    const auto sampler = create(clCreateSampler, stage_.context.get(), CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
    const auto kernel = kernelWith(program, "paint", to.memory.get(), static_cast<cl_int>(to.origin[1]),
                                   from.memory.get(), static_cast<cl_int>(from.origin[1]), sampler.get());
    return clEnqueueNDRangeKernel(call.queue, kernel.get(), 2, nullptr, to.region.data(), nullptr, call.waitCount,
                                  call.waitList, call.event);
  };
  const auto replay = [source = from.model, target = to.model, count = to.words(), salt = program.salt] {
    std::transform(source.get(), source.get() + count, target.get(), [&](cl_uint word) { return word ^ salt; });
    return true;
  };
  submit({"a launch on images", {&cell, &other}, enqueue, replay});
}

// Commands without events on a private queue: many brief ones, or a few that all workers share. Nothing here depends on
// a callback, so a callback may wait for it too.
void Actor::launchBurst() {
  const bool isLarge = oneIn(4);
  const size_t items = isLarge ? 256 << 10 : kSide;
  const Program program = anyOf(stage_.programs).get();
  Queue queue = makeQueue(/*inOrder=*/true);
  const auto buffer = create(clCreateBuffer, stage_.context.get(), 0, items * sizeof(cl_uint), nullptr);
  cl_uint expected = random_();
  succeed(clEnqueueFillBuffer(queue.handle.get(), buffer.get(), &expected, sizeof expected, 0, items * sizeof(cl_uint),
                              0, nullptr, nullptr));
  const auto kernel = kernelWith(program, "scale", buffer.get(), cl_uint{0});
  for (cl_uint left = isLarge ? 3 : 1 + below(80); left > 0; --left) {
    succeed(clSetKernelArg(kernel.get(), 2, sizeof left, &left));
    succeed(clEnqueueNDRangeKernel(queue.handle.get(), kernel.get(), 1, nullptr, &items, &kSide, 0, nullptr, nullptr));
    expected = scaled(expected, left + program.salt);
  }

  const auto seen = std::make_unique<cl_uint[]>(items);
  cl_event event = nullptr;
  succeed(clEnqueueReadBuffer(queue.handle.get(), buffer.get(), CL_FALSE, 0, items * sizeof(cl_uint), seen.get(), 0,
                              nullptr, &event));
  const Held<cl_event> done(event, /*add_ref=*/false);
  queue = {};
  succeed(clWaitForEvents(1, &event));
  // Comparing the words with their successors takes one call.
  require(seen[0] == expected && std::equal(&seen[1], seen.get() + items, seen.get()),
          "each launch of a burst runs once, in order");
}

}  // namespace weft::test
