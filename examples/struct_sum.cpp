// Sums over structs, which a kernel and the host both read through one texture_iterator.
#include <cstdint>
#include <numeric>

#include "example.hpp"

namespace {

constexpr const char* kSource = R"(
#include <CL/weft_texture_kernel.h>

typedef struct {
  int cents;
  ushort quantity;
  uchar discount;
  uchar shipped;
  float kilograms;
} Order;
WEFT_DEFINE_ITERATOR(Order)

kernel void revenue(WEFT_ITERATOR(orders), int count, global long* partial_sums) {
  long sum = 0;
  for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
    Order order = WEFT_AT(Order, orders, i);
    if (order.shipped) sum += (order.cents - order.discount) * order.quantity;
  }
  partial_sums[get_global_id(0)] = sum;
})";

// Twelve bytes, so it is read as three texels of four.
struct Order {
  int32_t cents;
  uint16_t quantity;
  uint8_t discount;
  uint8_t shipped;
  float kilograms;
};

constexpr size_t kWorkItems = 64;

int64_t addRevenue(int64_t sum, const Order& order) {
  return order.shipped ? sum + (order.cents - order.discount) * order.quantity : sum;
}

bool sumOrders(const Example& example) {
  std::vector<Order> orders;
  orders.reserve(1000);
  for (int i = 0; i < 1000; ++i)
    orders.push_back(
        {999 + i * 37 % 5000, static_cast<uint16_t>(1 + i % 9), static_cast<uint8_t>(i), i % 3 != 0, 0.5f});

  const cl::Buffer buffer = example.upload(orders);
  const weft::texture_iterator<Order> all(example.queue, buffer);
  const auto first = all + 10;
  const auto last = all + 990;

  const cl::Kernel kernel(example.build(kSource), "revenue");
  const cl::Buffer partialSums(example.context, CL_MEM_WRITE_ONLY, kWorkItems * sizeof(int64_t));
  weft::set_args(kernel, first, static_cast<cl_int>(last - first), partialSums);
  example.queue.enqueueNDRangeKernel(kernel, cl::NullRange, kWorkItems);
  const std::vector<int64_t> sums = example.download<int64_t>(partialSums);

  const int64_t inKernel = std::accumulate(sums.begin(), sums.end(), int64_t{0});
  const int64_t onHost = std::accumulate(first, last, int64_t{0}, addRevenue);
  std::printf("revenue: %jd cents in the kernel, %jd on the host\n", intmax_t{inKernel}, intmax_t{onHost});
  return inKernel == onHost && onHost == std::accumulate(&orders[10], &orders[990], int64_t{0}, addRevenue);
}

}  // namespace

int main() { return runExample(sumOrders); }
