#include <array>
#include <thread>

#include "program/program_fixture.hpp"

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class Kernels : public ProgramFixture {
 protected:
  cl_int enqueue(const Owned<cl_kernel>& kernel, const Range& range, cl_event after = nullptr) const {
    const auto orNull = [](const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
    return clEnqueueNDRangeKernel(queue(), kernel.get(), range.global.size(), orNull(range.offset),
                                  orNull(range.global), orNull(range.local), after ? 1 : 0, after ? &after : nullptr,
                                  nullptr);
  }

  template <class T>
  static cl_int setArg(const Owned<cl_kernel>& kernel, cl_uint index, const T& value) {
    return clSetKernelArg(kernel.get(), index, sizeof value, &value);
  }

  template <class Value>
  Value groupInfo(const Owned<cl_kernel>& kernel, cl_kernel_work_group_info parameter) const {
    return info<Value>(clGetKernelWorkGroupInfo, kernel.get(), device(), parameter);
  }
};

TEST_F(Kernels, TakeValuesOfEveryLayout) {
  struct Mixed {
    cl_char tag;
    cl_float4 v;
    cl_short tail[3];
  };
  std::array<cl_int, 1000> large{};
  large.back() = 7;
  std::vector<cl_long> out(7);
  run(R"(
      typedef struct { char tag; float4 v; short tail[3]; } Mixed;
      typedef struct { int v[1000]; } Large;
      kernel void k(char c, Mixed m, short3 s, long16 wide, Large large, global int* none, global long* out) {
        out[0] = c; out[1] = m.v.w; out[2] = m.tail[2]; out[3] = s.z; out[4] = wide.s1; out[5] = large.v[999];
        out[6] = none == 0;
      })",
      {{1}}, cl_char{-1}, Mixed{0, {{0, 0, 0, 2}}, {0, 0, 3}}, cl_short3{{0, 0, 4}}, cl_long16{{0, 5}}, large, cl_mem{},
      out);
  EXPECT_THAT(out, ElementsAre(-1, 2, 3, 4, 5, 7, 1));
}

TEST_F(Kernels, KeepLocalVariablesAndArgumentsApart) {
  const Owned<cl_kernel> k = kernel(build(R"(
      kernel void k(local char* a, local long16* b, global int* out) {
        local char odd[3];
        local long16 wide;
        local short last;
        odd[2] = 1; wide = 20; last = 300; a[0] = a[4] = 40; *b = 5000;
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = odd[2] + wide.s0 + last + a[0] + a[4] + b->sf + (size_t)b % 128 + (size_t)&wide % 128;
      })"));
  std::vector<cl_int> out(1);
  run(k, {{1}}, Local{5}, Local{128}, out);
  EXPECT_EQ(out[0], 5401);
  EXPECT_EQ(groupInfo<cl_ulong>(k, CL_KERNEL_LOCAL_MEM_SIZE), 128 + 128 + 2 + 5 + 128);  // `odd` is padded
}

TEST_F(Kernels, DescribeThemselves) {
  const Owned<cl_kernel> k = kernel(build(R"(
      typedef float real;
      __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uchar4)))
      kernel void k(global const real* restrict in, write_only image2d_t picture, unsigned count) {
        int scratch[100];
      })",
                                          "-cl-kernel-arg-info"));
  const auto number = [&](cl_uint arg, cl_uint what) { return info<cl_uint>(clGetKernelArgInfo, k.get(), arg, what); };
  const auto text = [&](cl_uint arg, cl_uint what) {
    return info<std::string>(clGetKernelArgInfo, k.get(), arg, what);
  };
  EXPECT_EQ(text(0, CL_KERNEL_ARG_TYPE_NAME), "real*");
  EXPECT_EQ(text(2, CL_KERNEL_ARG_TYPE_NAME), "uint");
  EXPECT_EQ(text(1, CL_KERNEL_ARG_NAME), "picture");
  EXPECT_EQ(number(0, CL_KERNEL_ARG_ADDRESS_QUALIFIER), CL_KERNEL_ARG_ADDRESS_GLOBAL);
  EXPECT_EQ(number(1, CL_KERNEL_ARG_ACCESS_QUALIFIER), CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
  EXPECT_EQ(info<cl_bitfield>(clGetKernelArgInfo, k.get(), 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
            CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  EXPECT_EQ(info<std::string>(clGetKernelInfo, k.get(), CL_KERNEL_ATTRIBUTES),
            "reqd_work_group_size(4,2,1) vec_type_hint(uchar4)");
  EXPECT_THAT((groupInfo<std::array<size_t, 3>>(k, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)), ElementsAre(4, 2, 1));
  EXPECT_GE(groupInfo<cl_ulong>(k, CL_KERNEL_PRIVATE_MEM_SIZE), 400);
}

TEST_F(Kernels, AreCreatedByNameOrAllAtOnce) {
  const Program program = build("kernel void a() {} void helper() {} kernel void b() {}");
  cl_int status = CL_SUCCESS;
  EXPECT_FALSE(clCreateKernel(program.get(), "helper", &status));
  EXPECT_EQ(status, CL_INVALID_KERNEL_NAME);
  cl_kernel handles[2];
  cl_uint count = 0;
  EXPECT_EQ(clCreateKernelsInProgram(program.get(), 1, handles, nullptr), CL_INVALID_VALUE);
  ASSERT_EQ(clCreateKernelsInProgram(program.get(), 2, handles, &count), CL_SUCCESS);
  const Owned<cl_kernel> a(handles[0]);
  const Owned<cl_kernel> b(handles[1]);
  EXPECT_EQ(count, 2);
  EXPECT_EQ(info<std::string>(clGetKernelInfo, b.get(), CL_KERNEL_FUNCTION_NAME), "b");
  EXPECT_EQ(clEnqueueTask(queue(), a.get(), 0, nullptr, nullptr), CL_SUCCESS);
}

TEST_F(Kernels, RefuseBadArguments) {
  const Owned<cl_kernel> k =
      kernel(build("kernel void k(int n, global int* p, local int* l, read_only image2d_t i, sampler_t s) {}"));
  const cl_int zero = 0;
  const Owned<cl_mem> memory = buffer(&zero, sizeof zero);
  const Owned<cl_mem> foreign = Session().buffer(&zero, sizeof zero);
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const Owned<cl_mem> writable(clCreateImage2D(context(), CL_MEM_WRITE_ONLY, &format, 2, 2, 0, nullptr, nullptr));
  const Owned<cl_mem> volume(clCreateImage3D(context(), 0, &format, 2, 2, 2, 0, 0, nullptr, nullptr));

  EXPECT_EQ(setArg(k, 5, zero), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(setArg(k, 0, cl_long{0}), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(k.get(), 0, sizeof zero, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(setArg(k, 1, zero), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(setArg(k, 1, volume.get()), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(setArg(k, 1, foreign.get()), CL_INVALID_CONTEXT);
  EXPECT_EQ(setArg(k, 2, zero), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(k.get(), 2, 0, nullptr), CL_SUCCESS);
  EXPECT_EQ(setArg(k, 3, memory.get()), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(setArg(k, 3, writable.get()), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(setArg(k, 3, volume.get()), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(k.get(), 3, sizeof(cl_mem), nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(setArg(k, 4, memory.get()), CL_INVALID_SAMPLER);
  EXPECT_EQ(clSetKernelArg(k.get(), 4, sizeof(cl_sampler), nullptr), CL_INVALID_SAMPLER);
  EXPECT_EQ(clGetKernelArgInfo(k.get(), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  EXPECT_EQ(enqueue(k, {{1}}), CL_INVALID_KERNEL_ARGS);
}

TEST_F(Kernels, TakeOnlyADepthImageForADepthParameter) {
  const Owned<cl_kernel> k = kernel(build(R"(
      #pragma OPENCL EXTENSION cl_khr_depth_images : enable
      kernel void k(read_only image2d_depth_t plane, write_only image2d_array_depth_t layers) {})"));
  for (const cl_uint index : {0, 1}) {
    for (const cl_channel_order order : {CL_DEPTH, CL_R}) {
      const cl_image_format format{order, CL_FLOAT};
      cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 2};
      if (index == 1) shape.image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY;
      const Owned<cl_mem> image(clCreateImage(context(), 0, &format, &shape, nullptr, nullptr));
      EXPECT_EQ(setArg(k, index, image.get()), order == CL_DEPTH ? CL_SUCCESS : CL_INVALID_MEM_OBJECT);
    }
  }
}

TEST_F(Kernels, RefuseBadRanges) {
  const Program program = build(R"(
      kernel void k() {}
      kernel void shares(local int* a, local int* b) {}
      __attribute__((reqd_work_group_size(4, 1, 1))) kernel void fixed(global int* out) { *out = get_local_size(0); })");
  const Owned<cl_kernel> k = kernel(program);
  const auto most = groupInfo<size_t>(k, CL_KERNEL_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(k, {{1, 1, 1, 1}}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(enqueue(k, {{4, 0}}), CL_SUCCESS);
  EXPECT_EQ(enqueue(k, {{SIZE_MAX / 2, 4}}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(enqueue(k, {{4}, {}, {SIZE_MAX - 2}}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(enqueue(k, {{4}, {3}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(k, {{4}, {0}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(k, {{most, 2}, {most, 2}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(enqueue(k, {{2 * most}, {2 * most}}), CL_INVALID_WORK_ITEM_SIZE);

  const Owned<cl_kernel> shares = kernel(program, "shares");
  check(clSetKernelArg(shares.get(), 0, SIZE_MAX, nullptr));
  check(clSetKernelArg(shares.get(), 1, 256, nullptr));
  EXPECT_EQ(enqueue(shares, {{1}}), CL_OUT_OF_RESOURCES);

  const Owned<cl_kernel> fixed = kernel(program, "fixed");
  check(setArg(fixed, 0, cl_mem{}));
  EXPECT_EQ(enqueue(fixed, {{8}, {8}}), CL_INVALID_WORK_GROUP_SIZE);
  std::vector<cl_int> size(1);
  run(fixed, {{8}}, size);
  EXPECT_EQ(size[0], 4);
}

TEST_F(Kernels, SeeTheGlobalOffset) {
  std::vector<cl_ulong> out(4);
  run(R"(kernel void k(global ulong* out) {
           out[(get_global_id(1) - get_global_offset(1)) * 2 + get_global_id(0) - 3] = get_global_id(0) + get_global_id(1);
         })",
      {{2, 2}, {}, {3, size_t{1} << 40}}, out);
  const cl_ulong first = 3 + (cl_ulong{1} << 40);
  EXPECT_THAT(out, ElementsAre(first, first + 1, first + 1, first + 2));
}

TEST_F(Kernels, LaunchWithTheArgumentsOfTheMomentAndOutliveTheirObjects) {
  Owned<cl_kernel> k =
      kernel(build("kernel void k(global int* out, global int* in, int n) { *out = *out * *in + n; }"));
  cl_int value = 10;
  Owned<cl_mem> in = buffer(&value, sizeof value);
  const Owned<cl_mem> out = buffer(&value, sizeof value);
  const Owned<cl_event> gate(clCreateUserEvent(context(), nullptr));
  check(setArg(k, 0, out.get()));
  check(setArg(k, 1, in.get()));
  for (const cl_int n : {2, 3}) {
    check(setArg(k, 2, n));
    check(enqueue(k, {{1}}, gate.get()));
  }
  k.reset();
  in.reset();
  check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  check(clEnqueueReadBuffer(queue(), out.get(), CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr));
  EXPECT_EQ(value, 1023);
}

TEST_F(Kernels, HoldLargePrivateArraysAtTheLargestGroupSize) {
  const Owned<cl_kernel> k = kernel(build(R"(
      kernel void k(global int* out) {
        int large[1 << 16];
        const int at = out[get_global_id(0)];
        large[at] = 1;
        large[at + 1] = 2;
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[get_global_id(0)] = large[out[get_global_id(0)] + 1];
      })"));
  const auto most = groupInfo<size_t>(k, CL_KERNEL_WORK_GROUP_SIZE);
  std::vector<cl_int> out(most, 60000);
  run(k, {{most}, {most}}, out);
  EXPECT_THAT(out, Each(2));
}

TEST_F(Kernels, CompileSafelyFromManyThreads) {
  const Program shared = build("kernel void k(global int* out) { out[get_global_id(0)] = get_local_size(0); }");
  std::vector<std::jthread> threads(4);
  for (int index = 0; std::jthread& thread : threads)
    thread = std::jthread([&, index = index++] {
      EXPECT_EQ(resultOf(storing(std::to_string(index))), index);
      for (const size_t size : {8, 16}) {
        std::vector<cl_int> out(32);
        run(kernel(shared), {{32}, {size}}, out);
        EXPECT_THAT(out, Each(size));
      }
    });
}

TEST_F(Kernels, ThatStayScalarRunEachItemOnceAsTheRangeShrinks) {
  const Owned<cl_kernel> visit =
      kernel(build("kernel void k(global int* out) { ++out[get_global_id(0)]; }", "-cl-opt-disable"));
  for (const size_t size : {4096, 37, 12, 6, 3}) {
    std::vector<cl_int> visits(size);
    run(visit, {{size}, {1}}, visits);
    EXPECT_THAT(visits, Each(1)) << size;
  }
}

}  // namespace
}  // namespace weft::test
