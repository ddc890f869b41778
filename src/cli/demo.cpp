// A contact sheet: a row for each picture and filter, a column for each addressing mode.
#include <CL/cl_weft.h>

#include <chrono>
#include <cstdio>
#include <string>

#include "cli/canvas.hpp"
#include "cli/commands.hpp"
#include "cli/demo_kernels.hpp"
#include "cli/opencl.hpp"

namespace weft::cli {
namespace {

using Clock = std::chrono::steady_clock;

struct Picture {
  const char* kernel;
  const char* formatName;
  cl_image_format format;
  size_t side;
};

struct Filter {
  const char* name;
  cl_filter_mode mode;
};

struct Column {
  const char* title;
  const char* note;
  cl_addressing_mode alongX;
  cl_addressing_mode alongY;
  float span = 2.8f;
  const cl_float4* borderColor = nullptr;
};

constexpr Picture kPictures[] = {
    {"sunset", "RGBA 8-bit", {CL_RGBA, CL_UNORM_INT8}, 20},
    {"spiral", "RGBA half", {CL_RGBA, CL_HALF_FLOAT}, 18},
    {"twill", "RGB 565", {CL_RGB, CL_UNORM_SHORT_565}, 12},
};
constexpr Filter kFilters[] = {{"nearest", CL_FILTER_NEAREST}, {"linear", CL_FILTER_LINEAR}};
constexpr cl_float4 kCream{{0.96f, 0.92f, 0.84f, 1}};
constexpr Column kColumns[] = {
    {"none", "inside only", CL_ADDRESS_NONE, CL_ADDRESS_NONE, 0.82f},
    {"clamp to edge", "the last texel", CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP_TO_EDGE},
    {"clamp", "the format sets the border", CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP},
    {"repeat", "tiled", CL_ADDRESS_REPEAT, CL_ADDRESS_REPEAT},
    {"mirrored repeat", "flipped at each seam", CL_ADDRESS_MIRRORED_REPEAT, CL_ADDRESS_MIRRORED_REPEAT},
    {"mirror x, colour y", "cl_weft_sampler_state", CL_ADDRESS_MIRRORED_REPEAT, CL_ADDRESS_CLAMP, 2.8f, &kCream},
};

constexpr int kColumnCount = std::size(kColumns);
constexpr int kFilterCount = std::size(kFilters);
constexpr int kRowCount = std::size(kPictures) * kFilterCount;
constexpr int kTileWidth = 208;
constexpr int kTileHeight = 156;
constexpr int kGap = 10;
constexpr int kMargin = 28;
constexpr Rgba kBackground{20, 22, 30, 255};
constexpr Rgba kBright{240, 238, 232, 255};
constexpr Rgba kDim{150, 156, 174, 255};
constexpr Rgba kAccent{250, 196, 110, 255};

constexpr int leftOf(int column) { return 140 + column * (kTileWidth + kGap); }
constexpr int topOf(int row) { return 150 + row * (kTileHeight + kGap); }

class Painter {
 public:
  Painter(const Session& session, Canvas& canvas)
      : session_(session),
        sheet_(context_, CL_MEM_WRITE_ONLY | CL_MEM_USE_HOST_PTR, {CL_RGBA, CL_UNORM_INT8}, canvas.width(),
               canvas.height(), 0, canvas.pixels()) {
    for (const Picture& picture : kPictures) pictures_.push_back(paint(picture));
  }

  // Returns once the canvas holds the tiles.
  void drawTiles() {
    cl::KernelFunctor<cl::Image2D, cl::Sampler, cl_float, cl::Image2D, cl_int2> tile(tileKernel_);
    for (int row = 0; row < kRowCount; ++row) {
      for (int column = 0; column < kColumnCount; ++column) {
        tile(cl::EnqueueArgs(queue_, cl::NDRange(kTileWidth, kTileHeight)), pictures_[row / kFilterCount],
             makeSampler(kColumns[column], kFilters[row % kFilterCount]), kColumns[column].span, sheet_,
             {{leftOf(column), topOf(row)}});
      }
    }
    size_t rowPitch = 0;
    const size_t width = sheet_.getImageInfo<CL_IMAGE_WIDTH>();
    const size_t height = sheet_.getImageInfo<CL_IMAGE_HEIGHT>();
    void* mapped = queue_.enqueueMapImage(sheet_, CL_TRUE, CL_MAP_READ, {}, {width, height, 1}, &rowPitch, nullptr);
    queue_.enqueueUnmapMemObject(sheet_, mapped);
    queue_.finish();
  }

 private:
  cl::Image2D paint(const Picture& picture) {
    const cl::ImageFormat format(picture.format.image_channel_order, picture.format.image_channel_data_type);
    cl::Image2D image(context_, CL_MEM_READ_WRITE, format, picture.side, picture.side);
    cl::KernelFunctor<cl::Image2D> kernel(program_, picture.kernel);
    kernel(cl::EnqueueArgs(queue_, cl::NDRange(picture.side, picture.side)), image);
    return image;
  }

  cl::Sampler makeSampler(const Column& column, const Filter& filter) const {
    if (!column.borderColor) return {context_, CL_TRUE, column.alongX, filter.mode};
    return session_.makeSampler({CL_SAMPLER_FILTER_MODE, filter.mode, CL_SAMPLER_ADDRESSING_MODE_X_WEFT, column.alongX,
                                 CL_SAMPLER_ADDRESSING_MODE_Y_WEFT, column.alongY, CL_SAMPLER_BORDER_COLOR_WEFT,
                                 reinterpret_cast<uintptr_t>(column.borderColor)});
  }

  const Session& session_;
  cl::Context context_ = session_.context;
  cl::CommandQueue queue_ = session_.queue;
  cl::Program program_{context_, kDemoKernels, true};
  cl::Kernel tileKernel_{program_, "tile"};
  cl::Image2D sheet_;
  std::vector<cl::Image2D> pictures_;
};

// Draws the tiles twice, since the first time compiles a variant of the kernel for each, and says how long it took.
std::string drawAndTime(const Session& session, Canvas& canvas, Clock::time_point start) {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  Painter painter(session, canvas);
  painter.drawTiles();
  const auto warm = Clock::now();
  painter.drawTiles();
  const auto end = Clock::now();

  constexpr int kTiles = kRowCount * kColumnCount;
  std::array<char, 128> text{};
  std::snprintf(text.data(), text.size(),
                "%d tiles, %.2f million samples in %.1f ms. With start-up and compiling: %.0f ms", kTiles,
                kTiles * kTileWidth * kTileHeight / 1e6, Milliseconds(end - warm).count(),
                Milliseconds(warm - start).count());
  return text.data();
}

void drawLabels(Canvas& canvas, const std::string& timing) {
  canvas.drawText(kMargin, 30, 36, kAccent, "Weft");
  canvas.drawText(leftOf(0) + 44, 30, 14, kBright, "One OpenCL kernel, every addressing and filter mode");
  canvas.drawText(leftOf(0) + 44, 55, 11, kDim, timing);
  for (int column = 0; column < kColumnCount; ++column) {
    canvas.drawText(leftOf(column) + 1, topOf(0) - 42, 12, kBright, kColumns[column].title);
    canvas.drawText(leftOf(column) + 1, topOf(0) - 21, 8, kDim, kColumns[column].note);
  }
  for (int row = 0; row < kRowCount; ++row) {
    const int middle = topOf(row) + kTileHeight / 2;
    canvas.drawText(kMargin, middle - 16, 12, kBright, kFilters[row % kFilterCount].name);
    canvas.drawText(kMargin, middle + 6, 9, kDim, kPictures[row / kFilterCount].formatName);
  }
}

int demo(const Invocation& invocation) {
  const std::string path = invocation.value("output", "demo.png");
  Canvas canvas(leftOf(kColumnCount) - kGap + kMargin, topOf(kRowCount) - kGap + kMargin, kBackground);
  const Clock::time_point start = Clock::now();
  std::string timing;
  withWeft([&](const Session& session) { timing = drawAndTime(session, canvas, start); });
  drawLabels(canvas, timing);
  canvas.savePng(path);
  std::printf("%s\nSaved %s\n", timing.c_str(), path.c_str());
  return 0;
}

}  // namespace

constexpr Command kDemo{
    .name = "demo",
    .summary = "Draw every addressing and filter mode on one sheet",
    .description = "Samples three pictures in every addressing and filter mode with one kernel, and saves the sheet.\n",
    .options = {{"output", "FILE", "Write FILE instead of demo.png", nullptr, 'o'}},
    .examples = {{"weft demo -o sheet.png", "See that Weft works"}},
    .run = demo};

}  // namespace weft::cli
