#include <algorithm>
#include <iterator>

#include "textures/fixture.hpp"

namespace weft::test {
namespace {

using testing::ElementsAre;

static_assert(std::random_access_iterator<texture_iterator<std::array<char, 7>>>);
static_assert(sizeof(texture_iterator<std::array<char, 48>>::texel_type) == 16);
static_assert(sizeof(texture_iterator<std::array<char, 24>>::texel_type) == 8);
static_assert(sizeof(texture_iterator<std::array<char, 6>>::texel_type) == 2);

struct Body {
  int x, y, mass;
  int moment() const { return x * mass; }
};

class Iterator : public TextureFixture {
 protected:
  // Reads elements 3 to 39 on both sides, from an iterator whose binding starts at element 1.
  template <size_t kBytes>
  void expectIteratorReads() {
    using Blob = std::array<uint8_t, kBytes>;
    std::vector<Blob> blobs(40);
    for (size_t i = 0; i < 40 * kBytes; ++i) blobs[i / kBytes][i % kBytes] = i * 7 + i / 256;
    const auto first = texture_iterator<Blob>(queue(), upload(blobs).get(), 1) + 2;
    const std::vector<Blob> expected(blobs.begin() + 3, blobs.end());
    EXPECT_EQ(std::vector<Blob>(first, first + 37), expected);
    EXPECT_EQ(results<Blob>("typedef struct { uchar bytes[" + std::to_string(kBytes) + R"(]; } Blob;
                WEFT_DEFINE_ITERATOR(Blob)
                kernel void k(WEFT_ITERATOR(it), global Blob* out) { out[get_global_id(0)] = WEFT_AT(Blob, it, get_global_id(0)); })",
                            37, first),
              expected);
  }

  std::vector<int> massesAt(const texture_iterator<Body>& bodies, const std::vector<int>& indices) const {
    return results<int>(R"(
      typedef struct { int x, y, mass; } Body;
      WEFT_DEFINE_ITERATOR(Body)
      kernel void k(WEFT_ITERATOR(bodies), global int* indices, global int* out) {
        out[get_global_id(0)] = WEFT_AT(Body, bodies, indices[get_global_id(0)]).mass;
      })",
                        indices.size(), bodies, upload(indices).get());
  }

  Owned<cl_mem> bodies_ = upload(std::vector<Body>{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
};

TEST_F(Iterator, ReadsStructsOfAnySizeAlikeOnBothSides) {
  expectIteratorReads<3>();
  expectIteratorReads<6>();
  expectIteratorReads<20>();
  expectIteratorReads<24>();
  expectIteratorReads<48>();
}

TEST_F(Iterator, IsOrderedAndStepsBothWays) {
  const Owned<cl_mem> memory = upload(std::vector<double>{1, 3, 5, 7, 9, 11});
  const texture_iterator<double> first(queue(), memory.get());
  const auto last = 6 + first;
  EXPECT_TRUE(first < last && first <= last && last > first && last >= first && first != last);
  EXPECT_FALSE(last < first || last <= first || first > last || first >= last || first < first + 0);
  EXPECT_TRUE(first + 2 == texture_iterator<double>(queue(), memory.get(), 2, 1));
  EXPECT_EQ(first - last, -6);
  EXPECT_EQ(last[-1], 11);

  auto it = first;
  EXPECT_EQ(*it++, 1);
  EXPECT_EQ(*++it, 5);
  EXPECT_EQ(*it--, 5);
  EXPECT_EQ(*--it, 1);
  EXPECT_EQ(std::ranges::lower_bound(first, last, 6.0) - first, 3);
  EXPECT_THAT([&] { *last; }, throws(CL_INVALID_VALUE, "element 6 is outside"));
}

TEST_F(Iterator, ReachesMembersThroughAnArrow) {
  const texture_iterator<Body> first(queue(), bodies_.get());
  EXPECT_EQ(first->y, 2);
  EXPECT_EQ((first + 1)->moment(), 24);
  EXPECT_EQ(std::make_reverse_iterator(first + 3)->mass, 9);
  EXPECT_THAT([&] { return (first + 3)->x; }, throws(CL_INVALID_VALUE, "element 3 is outside"));
}

TEST_F(Iterator, GivesAKernelZerosOutsideTheTexture) {
  const texture_iterator<Body> first(queue(), bodies_.get(), 0, 2);
  // Three times the last index wraps round to 2.
  EXPECT_THAT(massesAt(first + 1, {-2, -1, 0, 1, 1'431'655'766}), ElementsAre(0, 3, 6, 0, 0));
}

TEST_F(Iterator, MayBindAnEmptyRange) {
  using Bodies = texture_iterator<Body>;
  for (const Bodies& none : {Bodies(queue(), bodies_.get(), 1, 0), Bodies(queue(), bodies_.get(), 3),
                             Bodies(queue(), upload(std::vector<char>(1)).get()), Bodies(queue(), nullptr, 0, 0)}) {
    EXPECT_THAT([&] { *none; }, throws(CL_INVALID_VALUE, "outside"));
    EXPECT_THAT(massesAt(none, {-1, 0}), ElementsAre(0, 0));
  }
  EXPECT_TRUE(Bodies(queue(), bodies_.get()) + 3 == Bodies(queue(), bodies_.get(), 3));
  EXPECT_THAT([&] { Bodies(queue(), bodies_.get(), 4); }, throws(CL_INVALID_VALUE, "3 elements"));
}

}  // namespace
}  // namespace weft::test
