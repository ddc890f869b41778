// SYCL on Weft; docs/spirv.md says how to build it. With no argument it times and checks a few kernels. With `overrun`
// or `race` it runs one that has that bug, for `weft check` to find.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string_view>
#include <sycl/sycl.hpp>
#include <vector>

namespace {

constexpr size_t kItems = size_t{1} << 22;
constexpr size_t kGroup = 64;
constexpr size_t kTile = 16;

class Tour {
 public:
  Tour() {
    for (size_t i = 0; i < kItems; ++i) in_[i] = static_cast<float>(i % 4);
  }
  Tour(const Tour&) = delete;
  ~Tour() {
    sycl::free(in_, queue_);
    sycl::free(out_, queue_);
  }

  bool run() {
    const bool results[] = {measure("math", &Tour::math, std::exp(3.0F) * std::sin(3.0F)),
                            measure("reduction", &Tour::reduction, 1.5F * kItems),
                            measure("local memory", &Tour::multiplyMatrices, 3 * 1.5F * 512),
                            measure("sub-groups", &Tour::scanSubGroups, 6),
                            measure("buffers", &Tour::stencil, 1),
                            measure("images", &Tour::sampleImage, 1)};
    return std::count(std::begin(results), std::end(results), false) == 0;
  }

  void overrun() {
    float* values = sycl::malloc_device<float>(kGroup, queue_);
    queue_.parallel_for(kGroup, [=](sycl::id<1> i) { values[i + 1] = 1; }).wait();
    sycl::free(values, queue_);
  }

  void race() {
    queue_.submit([out = out_](sycl::handler& handler) {
      const sycl::local_accessor<float> tile(kGroup, handler);
      handler.parallel_for(sycl::nd_range<1>(kGroup, kGroup), [=](sycl::nd_item<1> item) {
        const size_t i = item.get_local_id(0);
        tile[i] = 1;
        out[i] = tile[kGroup - 1 - i];  // a group_barrier is missing before this
      });
    });
    queue_.wait();
  }

 private:
  // Each step leaves what it is checked by in out_[3].
  bool measure(const char* name, void (Tour::*step)(), float expected) {
    std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
    for (int round = 0; round < 6; ++round) {
      const auto start = std::chrono::steady_clock::now();
      (this->*step)();
      queue_.wait();
      best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    const bool isRight = std::abs(out_[3] - expected) <= 1e-4F * std::abs(expected);
    std::printf("%-14s%8.2f ms%s\n", name, best.count(), isRight ? "" : "  wrong");
    return isRight;
  }

  void math() {
    queue_.parallel_for(kItems,
                        [in = in_, out = out_](sycl::id<1> i) { out[i] = sycl::exp(in[i]) * sycl::sin(in[i]); });
  }

  void reduction() {
    const auto sum = sycl::reduction(out_ + 3, sycl::plus<>(), sycl::property::reduction::initialize_to_identity());
    queue_.parallel_for(sycl::range(kItems), sum, [in = in_](sycl::id<1> i, auto& total) { total += in[i]; });
  }

  void multiplyMatrices() {
    constexpr size_t kSide = 512;
    queue_.submit([in = in_, out = out_](sycl::handler& handler) {
      const sycl::local_accessor<float, 2> left({kTile, kTile}, handler);
      const sycl::local_accessor<float, 2> right({kTile, kTile}, handler);
      handler.parallel_for(sycl::nd_range<2>({kSide, kSide}, {kTile, kTile}), [=](sycl::nd_item<2> item) {
        const sycl::id<2> at = item.get_global_id();
        const sycl::id<2> own = item.get_local_id();
        float sum = 0;
        for (size_t start = 0; start < kSide; start += kTile) {
          left[own] = in[at[0] * kSide + start + own[1]];
          right[own] = in[(start + own[0]) * kSide + at[1]];
          sycl::group_barrier(item.get_group());
          for (size_t k = 0; k < kTile; ++k) sum += left[own[0]][k] * right[k][own[1]];
          sycl::group_barrier(item.get_group());
        }
        out[item.get_global_linear_id()] = sum;
      });
    });
  }

  void scanSubGroups() {
    queue_.parallel_for(sycl::nd_range<1>(kItems, kGroup), [in = in_, out = out_](sycl::nd_item<1> item) {
      const size_t i = item.get_global_id(0);
      out[i] = sycl::inclusive_scan_over_group(item.get_sub_group(), in[i], sycl::plus<>());
    });
  }

  void stencil() {
    constexpr size_t kSide = 2048;
    sycl::buffer<float, 2> grid(static_cast<const float*>(in_), {kSide, kSide});
    queue_.submit([&, out = out_](sycl::handler& handler) {
      const sycl::accessor in(grid, handler, sycl::read_only);
      handler.parallel_for(sycl::range(kSide - 2, kSide - 2), [=](sycl::id<2> inner) {
        const size_t y = inner[0] + 1;
        const size_t x = inner[1] + 1;
        out[inner[0] * kSide + inner[1]] = (in[y - 1][x] + in[y + 1][x] + in[y][x - 1] + in[y][x + 1]) / 4;
      });
    });
  }

  void sampleImage() {
    constexpr size_t kSide = 1024;
    sycl::image<2> picture(static_cast<const void*>(in_), sycl::image_channel_order::rgba,
                           sycl::image_channel_type::fp32, {kSide, kSide});
    queue_.submit([&, out = out_](sycl::handler& handler) {
      const auto texels = picture.get_access<sycl::float4, sycl::access::mode::read>(handler);
      sycl::sampler sampler(sycl::coordinate_normalization_mode::unnormalized, sycl::addressing_mode::clamp_to_edge,
                            sycl::filtering_mode::linear);
      handler.parallel_for(sycl::range(kSide, kSide), [=](sycl::item<2> item) {
        out[item.get_linear_id()] = texels.read(sycl::float2(item[1], item[0]) * 0.9F, sampler).y();
      });
    });
  }

  sycl::queue queue_{sycl::property::queue::in_order()};
  float* in_ = sycl::malloc_shared<float>(kItems, queue_);
  float* out_ = sycl::malloc_shared<float>(kItems, queue_);
};

}  // namespace

int main(int argc, char** argv) {
  const std::string_view bug = argc > 1 ? argv[1] : "";
  Tour tour;
  if (bug == "overrun") tour.overrun();
  if (bug == "race") tour.race();
  return !bug.empty() || tour.run() ? 0 : 1;
}
