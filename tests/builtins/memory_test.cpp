// Vector loads and stores, shuffles, asynchronous copies and atomics.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "elementwise.hpp"
#include "support/session.hpp"

namespace weft::test {
namespace {

template <class T>
std::vector<T> counting(size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// Each work-item moves one vector through every address space, always one element off the vector's alignment.
void expectCopiedExactly(const std::string& type, const std::string& load, const std::string& store, size_t size,
                         size_t stride) {
  constexpr size_t kItems = 32;
  const std::string source = substitute(R"(
    kernel void k(constant ushort* in, global ushort* out) {
      local ushort shared[32 * #STRIDE + 16] __attribute__((aligned(32)));
      ushort own[2 * #STRIDE + 16] __attribute__((aligned(32)));
      size_t i = get_global_id(0);
      #STORE(#LOAD(i, (constant #T*)in + #OFF), i, (local #T*)shared + #OFF);
      barrier(CLK_LOCAL_MEM_FENCE);
      #STORE(#LOAD(31 - i, (local #T*)shared + #OFF), 1, (#T*)own + #OFF);
      if (i % 2) #STORE(#LOAD(1, (#T*)own + #OFF), 31 - i, (global #T*)out + #OFF);
    })",
                                        {{"#T", type},
                                         {"#LOAD", load + std::to_string(size)},
                                         {"#STORE", store + std::to_string(size)},
                                         {"#STRIDE", std::to_string(stride)},
                                         {"#OFF", load == "vloada_half" ? "0" : "1"}});
  const size_t offset = load == "vloada_half" ? 0 : 1;
  const std::vector<uint16_t> input = counting<uint16_t>(offset + kItems * stride, 100);
  std::vector<uint16_t> output(input.size());
  Session().run(source, {{kItems}, {kItems}}, input, output);

  std::vector<uint16_t> expected(input.size());
  for (size_t i = 0; i < kItems; i += 2) std::copy_n(&input[offset + i * stride], size, &expected[offset + i * stride]);
  EXPECT_EQ(output, expected) << store << size;
}

TEST(VectorAccess, TouchesOnlyItsOwnComponentsInEveryAddressSpace) {
  for (const size_t size : {2, 3, 4, 8, 16}) expectCopiedExactly("ushort", "vload", "vstore", size, size);
  expectCopiedExactly("half", "vload", "vstore", 3, 3);
}

TEST(Half, ThreeComponentsArePackedUnlessAligned) {
  expectCopiedExactly("half", "vload_half", "vstore_half", 3, 3);
  expectCopiedExactly("half", "vloada_half", "vstorea_half", 3, 4);
  expectCopiedExactly("half", "vloada_half", "vstorea_half", 8, 8);
}

TEST(Half, EveryCodeLoadsExactlyAndStoresBack) {
  const std::vector<uint16_t> codes = counting<uint16_t>(65536);
  std::vector<float> values(codes.size());
  std::vector<uint16_t> stored(codes.size());
  Session().run(R"(
    kernel void k(global half* in, global float* values, global half* out) {
      values[get_global_id(0)] = vload_half(get_global_id(0), in);
      barrier(CLK_GLOBAL_MEM_FENCE);
      vstore_half(values[get_global_id(0)], get_global_id(0), out);
    })",
                {{codes.size()}}, codes, values, stored);
  for (const uint16_t& code : codes) {
    const bool isNan = (code & 0x7fff) > 0x7c00;
    if (isNan) {
      ASSERT_NE(values[code], values[code]);
      ASSERT_GT(stored[code] & 0x7fff, 0x7c00);
    } else {
      ASSERT_EQ(values[code], kHalf.read(reinterpret_cast<const unsigned char*>(&code)));
      ASSERT_EQ(stored[code], code);
    }
  }
}

TEST(VectorAccess, OffsetMayBeNegative) {
  std::vector<int> data = counting<int>(8);
  Session().run("kernel void k(global int* p, int back) { vstore2(vload2(back, p + 8), back, p + 2); }", {{1}}, data,
                -1);
  EXPECT_THAT(data, testing::ElementsAre(6, 7, 2, 3, 4, 5, 6, 7));
}

TEST(Shuffle, UsesOnlyTheLowBitsOfTheMask) {
  constexpr size_t kItems = 48;
  const struct {
    Type type;
    size_t from;
    size_t to;
  } kShapes[] = {{kChar, 16, 4}, {kUshort, 2, 16}, {kHalf, 8, 4}, {kFloat, 4, 4}, {kInt, 8, 2}, {kDouble, 4, 8}};
  for (const auto& [type, from, to] : kShapes) {
    const std::string source = substitute(R"(
      kernel void k(global const int* numbers, global int* one, global int* two) {
        size_t i = get_global_id(0);
        #T#M x = convert_#T#M(vload#M(0, numbers)), y = convert_#T#M(vload#M(1, numbers));
        #U#N mask = convert_#U#N(vload#N(i, numbers) * 7 + (int)i);
        vstore#N(convert_int#N(shuffle(x, mask)), i, one);
        vstore#N(convert_int#N(shuffle2(x, y, mask)), i, two);
      })",
                                          {{"#T", type.name},
                                           {"#U", integerType(Type::kUnsigned, type.bits).name},
                                           {"#M", std::to_string(from)},
                                           {"#N", std::to_string(to)}});
    const std::vector<int> numbers = counting<int>(kItems * to);
    std::vector<int> one(numbers.size());
    std::vector<int> two(numbers.size());
    Session().run(source, {{kItems}}, numbers, one, two);
    for (size_t i = 0; i < numbers.size(); ++i) {
      ASSERT_EQ(one[i], (i * 7 + i / to) % from) << type.name;
      ASSERT_EQ(two[i], (i * 7 + i / to) % (2 * from)) << type.name;
    }
  }
}

TEST(AsyncCopy, GroupsOfAnyShapeCopyAnyCount) {
  const Session session;
  const auto kernel = Session::kernel(session.build(R"(
    kernel void k(global const int* in, global int* out, global int3* triples, int count) {
      local int plain[100], gathered[100];
      local int3 padded[100];
      prefetch(in, count);
      event_t events[2];
      events[0] = async_work_group_copy(plain, in, count, 0);
      events[0] = async_work_group_copy(padded, (global const int3*)in, count, events[0]);
      events[1] = async_work_group_strided_copy(gathered, in, count, 3, 0);
      wait_group_events(2, events);
      event_t done = async_work_group_copy(out, gathered, count, 0);
      async_work_group_strided_copy(out + count, plain, count, 2, done);
      async_work_group_copy(triples, padded, count, done);
      wait_group_events(1, &done);
    })"));
  const std::vector<int> input = counting<int>(400, 1);
  for (const std::vector<size_t>& group : {std::vector<size_t>{1}, {32}, {5, 3, 2}}) {
    for (const int count : {0, 7, 100}) {
      std::vector<int> output(input.size());
      std::vector<int> triples(input.size());
      session.run(kernel, {group, group}, input, output, triples, count);
      std::vector<int> expected(input.size());
      for (int i = 0; i < count; ++i) {
        expected[i] = input[3 * i];
        expected[count + 2 * i] = input[i];
      }
      EXPECT_EQ(output, expected);
      for (int i = 0; i < 400; ++i)
        if (i % 4 != 3) ASSERT_EQ(triples[i], i / 4 < count ? input[i] : 0);
    }
  }
}

// 1,000 work-items update the same cells: global ones from many groups, or local ones from a single group.
template <class T>
void expectAtomics(const std::string& prefix, const std::string& type, bool local) {
  constexpr T kItems = 1000;
  const std::string source = substitute(R"(
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
    void update(volatile #SPACE #T* cells, global #T* tickets, global #T* swapped, #T i) {
      #T bit = (#T)1 << i % (8 * sizeof(#T) - 1);
      tickets[i] = #Pinc(cells + 0);
      #Pdec(cells + 1);
      #Padd(cells + 2, i);
      #Psub(cells + 3, i);
      #Pmin(cells + 4, i - 5);
      #Pmax(cells + 5, i - 5);
      #Pand(cells + 6, ~bit);
      #Por(cells + 7, bit);
      #Pxor(cells + 8, i + 1);
      swapped[i] = #Pxchg(cells + 9, i + 1);
      for (#T seen = 0, old; (old = #Pcmpxchg(cells + 10, seen, seen + 2)) != seen;) seen = old;
    }
    kernel void k(global #T* cells, global #T* tickets, global #T* swapped) {
      #BODY
    })",
                                        {{"#BODY", local ? R"(local #T own[11];
                               size_t i = get_global_id(0);
                               if (i < 11) own[i] = cells[i];
                               barrier(CLK_LOCAL_MEM_FENCE);
                               update(own, tickets, swapped, i);
                               barrier(CLK_LOCAL_MEM_FENCE);
                               if (i < 11) cells[i] = own[i];)"
                                                         : "update(cells, tickets, swapped, get_global_id(0));"},
                                         {"#SPACE", local ? "local" : "global"},
                                         {"#T", type},
                                         {"#P", prefix}});
  constexpr T kAll = ~T{0};
  std::vector<T> cells{0, kItems, 0, 0, 77, 77, kAll, 0, 0, 0, 0};
  std::vector<T> tickets(kItems);
  std::vector<T> swapped(kItems);
  Session().run(source, {{kItems}, {local ? size_t{kItems} : 40}}, cells, tickets, swapped);

  constexpr bool kSigned = std::is_signed_v<T>;
  constexpr T kSum = kItems * (kItems - 1) / 2;
  constexpr T kTop = T{1} << (8 * sizeof(T) - 1);
  SCOPED_TRACE(prefix + type);
  EXPECT_EQ(cells, (std::vector<T>{kItems, 0, kSum, T{0} - kSum, kSigned ? kAll - 4 : 0, kSigned ? kItems - 6 : kAll,
                                   kTop, ~kTop, kItems, cells[9], 2 * kItems}));
  std::ranges::sort(tickets);
  EXPECT_EQ(tickets, counting<T>(kItems));
  swapped.push_back(cells[9]);
  std::ranges::sort(swapped);
  EXPECT_EQ(swapped, counting<T>(kItems + 1));
}

TEST(Atomic, NoUpdateIsLost) {
  for (const bool local : {false, true}) {
    expectAtomics<int32_t>("atomic_", "int", local);
    expectAtomics<uint32_t>(local ? "atomic_" : "atom_", "uint", local);
    expectAtomics<int64_t>("atom_", "long", local);
    expectAtomics<uint64_t>("atom_", "ulong", local);
  }
}

TEST(Atomic, ExchangesFloats) {
  std::vector<float> cells{1.5F, 0};
  Session().run("kernel void k(global float* p) { p[1] = atomic_xchg(p, -2.25f); }", {{1}}, cells);
  EXPECT_THAT(cells, testing::ElementsAre(-2.25F, 1.5F));
}

}  // namespace
}  // namespace weft::test
