// A contact sheet: a row for each picture and filter, a column for each addressing mode.
#include "cli/opencl.hpp"

#include <CL/cl_weft.h>
#include <getopt.h>

#include <chrono>
#include <cstdio>
#include <string>

#include "cli/canvas.hpp"
#include "cli/commands.hpp"
#include "cli/demo_kernels.hpp"

namespace weft::cli {
namespace {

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
  explicit Painter(Canvas& canvas)
      : sheet_(context_, CL_MEM_WRITE_ONLY | CL_MEM_USE_HOST_PTR, {CL_RGBA, CL_UNORM_INT8}, canvas.width(),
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
    const auto create = reinterpret_cast<clCreateSamplerWithPropertiesWEFT_fn>(
        clGetExtensionFunctionAddressForPlatform(platform_(), "clCreateSamplerWithPropertiesWEFT"));
    // clang-format off
    const cl_sampler_properties_weft properties[] = {
        CL_SAMPLER_FILTER_MODE, filter.mode,
        CL_SAMPLER_ADDRESSING_MODE_X_WEFT, column.alongX,
        CL_SAMPLER_ADDRESSING_MODE_Y_WEFT, column.alongY,
        CL_SAMPLER_BORDER_COLOR_WEFT, reinterpret_cast<uintptr_t>(column.borderColor),
        0};
    // clang-format on
    cl_int status = CL_SUCCESS;
    cl::Sampler sampler(create(context_(), properties, &status));
    if (status != CL_SUCCESS) throw cl::Error(status, "clCreateSamplerWithPropertiesWEFT");
    return sampler;
  }

  static cl::Device firstDevice(const cl::Platform& platform) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    return devices.at(0);
  }

  cl::Platform platform_ = findWeft();
  cl::Context context_{firstDevice(platform_)};
  cl::CommandQueue queue_{context_};
  cl::Program program_{context_, kDemoKernels, true};
  cl::Kernel tileKernel_{program_, "tile"};
  cl::Image2D sheet_;
  std::vector<cl::Image2D> pictures_;
};

// Draws the tiles twice, since the first time compiles a variant of the kernel for each, and says how long it took.
std::string drawAndTime(Canvas& canvas) try {
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;
  const auto start = Clock::now();
  Painter painter(canvas);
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
} catch (const cl::Error& error) {
  throw std::runtime_error(std::string(error.what()) + " failed with error " + std::to_string(error.err()) +
                           "; WEFT_LOG=errors gives the reason");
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

std::string parseOutputPath(Arguments arguments) {
  const option options[] = {{"output", required_argument, nullptr, 'o'}, {}};
  std::string path = "demo.png";
  opterr = 0;
  for (int found = 0; (found = getopt_long(arguments.size(), arguments.data(), ":o:", options, nullptr)) != -1;) {
    if (found == ':') throw UsageError("--output needs a file name");
    if (found != 'o') throw UsageError("--output is the only option");
    path = optarg;
  }
  if (static_cast<size_t>(optind) < arguments.size())
    throw UsageError(std::string("unexpected argument '") + arguments[optind] + "'");
  return path;
}

}  // namespace

int runDemo(Arguments arguments) {
  const std::string path = parseOutputPath(arguments);
  Canvas canvas(leftOf(kColumnCount) - kGap + kMargin, topOf(kRowCount) - kGap + kMargin, kBackground);
  const std::string timing = drawAndTime(canvas);
  drawLabels(canvas, timing);
  canvas.savePng(path);
  std::printf("%s\nSaved %s\n", timing.c_str(), path.c_str());
  return 0;
}

}  // namespace weft::cli
