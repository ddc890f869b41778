// The application that the tests run under `weft`. It passes its source as a string, and prints what its kernels make.
// Usage: sample_application FILE.cl SCENE...
#include <CL/cl_ext.h>
#include <CL/cl_weft.h>

#include <cstdio>
#include <fstream>
#include <numeric>
#include <sstream>

#include "support/session.hpp"

namespace {

using namespace weft::test;
using Numbers = std::vector<cl_int>;

Numbers counting(size_t count) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void print(const Numbers& numbers) {
  for (const cl_int number : numbers) std::printf("%d ", number);
  std::puts("");
}

struct Application {
  Owned<cl_mem> image(cl_mem_flags flags, cl_image_format format, cl_image_desc description, void* texels) const {
    return Owned<cl_mem>(clCreateImage(session.context(), flags, &format, &description, texels, nullptr));
  }

  Owned<cl_sampler> sampler(const std::vector<cl_sampler_properties>& properties) const {
    return Owned<cl_sampler>(clCreateSamplerWithProperties(session.context(), properties.data(), nullptr));
  }

  void sum(cl_int factor) const {
    const struct {
      cl_int bias = 1000;
      float weights[2] = {0.25f, 0.75f};
    } settings;
    const Numbers in = counting(64);
    Numbers out(64);
    session.run(Session::kernel(program, "sum"), {{64}, {16}}, in, out, Local{64}, settings, factor);
    print(out);
  }

  // A 4 x 3 window into rows of 5 texels, whose bytes count up. It has a red border along x only.
  void shift() const {
    std::vector<cl_uchar> from(5 * 3 * 4);
    std::iota(from.begin(), from.end(), 0);
    Numbers to(4 * 3);
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    const float red[4] = {1, 0, 0, 1};
    session.run(
        Session::kernel(program, "shift"), {{4, 3}},
        image(CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, format, {CL_MEM_OBJECT_IMAGE2D, 4, 3, 0, 0, 20}, from.data()),
        sampler({CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, CL_SAMPLER_ADDRESSING_MODE_Y_WEFT, CL_ADDRESS_CLAMP_TO_EDGE,
                 CL_SAMPLER_BORDER_COLOR_WEFT, reinterpret_cast<uintptr_t>(red), 0}),
        image(CL_MEM_WRITE_ONLY | CL_MEM_USE_HOST_PTR, format, {CL_MEM_OBJECT_IMAGE2D, 4, 3}, to.data()));
    print(to);
  }

  void views() const {
    const Owned<cl_mem> whole = session.buffer(counting(64).data(), 256);
    const cl_buffer_region region{128, 64};
    const Owned<cl_mem> part(clCreateSubBuffer(whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
    const Owned<cl_mem> view =
        image(0, {CL_R, CL_SIGNED_INT32}, {CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 16, 0, 0, 0, {whole.get()}}, nullptr);
    const Owned<cl_mem> levels = image(0, {CL_R, CL_HALF_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 0, 0, 2}, nullptr);
    for (const size_t level : {0, 1}) {
      const float color[4] = {level == 0 ? 0.5f : 2.5f};
      const size_t origin[] = {0, 0, level};
      const size_t size[] = {2 - level, 2 - level, 1};
      check(clEnqueueFillImage(session.queue(), levels.get(), color, origin, size, 0, nullptr, nullptr));
    }
    session.run(Session::kernel(program, "views"), {{1}, {}, {9}}, whole, part, cl_mem{}, view, levels, sampler({0}),
                cl_float3{{1, 2, 4}});
  }

  // A volume with padded slices in a buffer, and an sRGB view of a window into rows of 3 texels.
  void laterViews() const {
    const Owned<cl_mem> whole = session.buffer(counting(16).data(), 64);
    const Owned<cl_mem> volume = image(0, {CL_RGBA, CL_UNORM_INT_101010_2},
                                       {CL_MEM_OBJECT_IMAGE3D, 2, 2, 2, 0, 8, 24, 0, 0, {whole.get()}}, nullptr);
    std::vector<cl_uchar> bytes(24, 51);
    bytes[12] = 255;
    const Owned<cl_mem> plain =
        image(CL_MEM_USE_HOST_PTR, {CL_RGBA, CL_UNORM_INT8}, {CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 12}, bytes.data());
    const Owned<cl_mem> srgb =
        image(0, {CL_sRGBA, CL_UNORM_INT8}, {CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 0, 0, 0, 0, {plain.get()}}, nullptr);
    session.run(Session::kernel(program, "laterViews"), {{1}}, volume, srgb);
  }

  void difference() const {
    const Numbers in = counting(8);
    Numbers out(8);
    session.run(Session::kernel(program, "difference"), {{8}}, in, out);
    print(out);
  }

  // Runs k(write_only image2d_t) on 2 x 2 floats.
  void ramp() const {
    std::vector<float> texels{0, 1};
    session.run(Session::kernel(program), {{1}},
                image(CL_MEM_COPY_HOST_PTR, {CL_R, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 2, 1}, texels.data()), texels);
  }
  void picture() const {
    std::vector<float> texels(4);
    session.run(Session::kernel(program), {{1}},
                image(CL_MEM_COPY_HOST_PTR, {CL_R, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 2, 2}, texels.data()));
  }

  void careless() const {
    clCreateBuffer(session.context(), 0, 64, nullptr, nullptr);        // @leak
    clCreateBuffer(session.context(), 0, 0, nullptr, nullptr);         // @empty
    clCreateBuffer(session.context(), 0, SIZE_MAX, nullptr, nullptr);  // @huge
  }

  // Runs k(global Node*, ulong) on a list of three allocations, or with the first node in system memory.
  void list(bool inSystemMemory) const {
    struct Node {
      Node* next;
      cl_long value;
    };
    Node* head = nullptr;
    for (const cl_long value : {1, 20, 300}) {
      auto* pair = static_cast<Node*>(clSVMAlloc(session.context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof(Node), 0));
      pair[1] = {head, value};
      head = &pair[1];
    }
    Node own = *head;
    const Owned<cl_kernel> kernel = Session::kernel(program);
    check(clSetKernelArgSVMPointer(kernel.get(), 0, inSystemMemory ? &own : head));
    check(clSetKernelArg(kernel.get(), 1, sizeof(cl_ulong), static_cast<const void*>(&head->next)));
    session.run(kernel, {{1}});
  }

  // k:GLOBAL,LOCAL,LOCAL_BYTES,CONSTANT_BYTES runs k(global int*, local int*, constant int*).
  void sized(const std::string& scene) const {
    size_t global = 0;
    size_t local = 0;
    size_t localBytes = 0;
    size_t constantBytes = 0;
    char separator = 0;
    std::istringstream(scene.substr(2)) >> global >> separator >> local >> separator >> localBytes >> separator >>
        constantBytes;
    const Numbers table(constantBytes / sizeof(cl_int));
    Numbers out(1);
    session.run(Session::kernel(program), {{global}, std::vector<size_t>(local != 0, local)}, out, Local{localBytes},
                table);
    print(out);
  }

  const Session& session;
  Owned<cl_program> program;
};

}  // namespace

int main(int count, char** arguments) try {
  if (count < 2) return 2;
  std::ostringstream source;
  source << std::ifstream(arguments[1], std::ios::binary).rdbuf();
  const Session session;
  const Application application{session, session.build(source.str(), "-D UNUSED=1")};
  for (const std::string& scene : std::vector<std::string>(arguments + 2, arguments + count)) {
    if (scene.starts_with("sum")) application.sum(scene.size() > 3 ? std::stoi(scene.substr(3)) : 1);
    if (scene == "shift") application.shift();
    if (scene == "views") application.views();
    if (scene == "laterViews") application.laterViews();
    if (scene == "difference") application.difference();
    if (scene == "ramp") application.ramp();
    if (scene == "picture") application.picture();
    if (scene == "careless") application.careless();
    if (scene.starts_with("k:")) application.sized(scene);
    if (scene.ends_with("list")) application.list(scene == "system-list");
    if (scene == "abort") std::abort();
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 3;
}
