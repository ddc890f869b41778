// y += A * x for a sparse A, once with x read through a texture and once with plain loads.
#include <numeric>
#include <random>

#include "example.hpp"

namespace {

constexpr const char* kSource = R"(
#include <CL/weft_texture_kernel.h>

kernel void multiply_add(global const int* row_starts, global const int* columns, global const float* values,
                         WEFT_BINDING(float, x), global float* y) {
  int row = get_global_id(0);
  float sum = y[row];
  for (int i = row_starts[row]; i < row_starts[row + 1]; ++i) sum += values[i] * WEFT_FETCH(float, x, columns[i]);
  y[row] = sum;
})";

constexpr size_t kSize = 5000;
// x starts part-way into its buffer, as a column of a larger matrix would.
constexpr size_t kStartOfX = 45;

// Compressed rows.
struct Matrix {
  std::vector<int> rowStarts{0};
  std::vector<int> columns;
  std::vector<float> values;
};

// Sums of products of these are exact, so every device must give the same bits.
float smallNumber(std::mt19937& random) { return static_cast<float>(random() % 64) / 8 - 4; }

Matrix randomMatrix(std::mt19937& random) {
  Matrix matrix;
  for (size_t row = 0; row < kSize; ++row) {
    for (size_t left = random() % 12; left > 0; --left) {
      matrix.columns.push_back(random() % kSize);
      matrix.values.push_back(smallNumber(random));
    }
    matrix.rowStarts.push_back(matrix.columns.size());
  }
  return matrix;
}

bool multiply(const Example& example) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same matrix on every run
  Matrix a = randomMatrix(random);
  std::vector<float> storage(kStartOfX + kSize);
  for (float& value : storage) value = smallNumber(random);
  std::vector<float> y(kSize, 1);

  std::vector<float> expected = y;
  for (size_t row = 0; row < kSize; ++row)
    for (int i = a.rowStarts[row]; i < a.rowStarts[row + 1]; ++i)
      expected[row] += a.values[i] * storage[kStartOfX + a.columns[i]];

  const cl::Buffer rowStarts = example.upload(a.rowStarts);
  const cl::Buffer columns = example.upload(a.columns);
  const cl::Buffer values = example.upload(a.values);
  const cl::Buffer storageBuffer = example.upload(storage);
  const weft::texture_binding<float> x(storageBuffer, kStartOfX);
  std::printf("x starts %zu texels into its texture\n", x.offset());

  bool right = true;
  for (const bool useTexture : {true, false}) {
    const cl::Kernel kernel(example.build(kSource, "-DWEFT_USE_TEXTURE=" + std::to_string(useTexture)), "multiply_add");
    const cl::Buffer yBuffer = example.upload(y);
    weft::set_args(kernel, rowStarts, columns, values, x, yBuffer);
    example.queue.enqueueNDRangeKernel(kernel, cl::NullRange, kSize);
    const std::vector<float> result = example.download<float>(yBuffer);
    std::printf("%s: the sum of y is %.6f\n", useTexture ? "texture" : "plain loads",
                std::accumulate(result.begin(), result.end(), 0.0));
    right = right && result == expected;
  }
  return right;
}

}  // namespace

int main() { return runExample(multiply); }
