// A capture, through all of `weft replay --images --buffers`. An input that starts with the magic is a whole file. Any
// other is the fields after the program, and gets the right checksum and a program that is safe with any arguments.
#include <CL/cl_weft.h>
#include <zlib.h>

#include <cstdio>
#include <filesystem>

#include "cli/commands.hpp"
#include "fuzz/support.hpp"
#include "fuzz/target.hpp"
#include "support/archive.hpp"
#include "tools/capture/capture_file.hpp"

namespace weft::fuzz {
namespace {

using Kind = CapturedArgument::Kind;

constexpr std::string_view kMagic = "WEFTCAPT";
constexpr uint64_t kMaxItems = 1 << 16;

constexpr const char* kSource = R"(
  typedef sampler_t disguised;
  kernel void b(global char* bytes, long value, local int* shared) { if (bytes) *bytes = value; }
  kernel void i(image2d_t image, disguised sampler) {}
  kernel void j(image1d_t a, image1d_array_t b, image1d_buffer_t c, image2d_array_t d, image3d_t e) {})";

std::string fileFor(std::string_view input) {
  if (input.starts_with(kMagic)) return std::string(input);
  static const std::string program = archive(binaryOf(session().build(kSource).get()));
  const std::string body = program + std::string(input);
  const uint32_t checksum = crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return std::string(kMagic) + archive(uint32_t{3}, checksum) + body;
}

// A capture is a program, and may run for as long as it likes.
bool isLongLaunch(std::string_view file) {
  const Capture capture = parseCapture(file);
  uint64_t items = 1;
  for (uint32_t axis = 0; axis < capture.dimensions; ++axis)
    if (__builtin_mul_overflow(items, capture.globalSize[axis], &items)) return false;
  return items > kMaxItems;
}

std::string_view zeros(size_t count) {
  static constexpr char kZeros[256] = {};
  return {kZeros, count};
}

CapturedArgument memory(uint32_t index) { return {.kind = Kind::Memory, .name = "m", .memory = index}; }
CapturedArgument value(std::string_view bytes) {
  return {.name = "v", .typeName = "long", .bytes = std::string(bytes)};
}

CapturedMemory buffer() { return {.type = CL_MEM_OBJECT_BUFFER, .size = 132, .contents = zeros(132)}; }

CapturedMemory image(uint32_t type, cl_image_format format, std::array<uint64_t, 3> extent, size_t bytes) {
  return {.type = type,
          .channelOrder = format.image_channel_order,
          .channelType = format.image_channel_data_type,
          .extent = extent,
          .levels = 1,
          .contents = zeros(bytes)};
}

Capture launchOf(const char* kernel, std::vector<CapturedArgument> arguments, std::vector<CapturedMemory> objects) {
  return {"", kernel, 2, {4, 2, 1}, {1, 0, 0}, {2, 1, 1}, std::move(arguments), std::move(objects)};
}

Capture buffers() {
  return launchOf("b", {memory(1), value("12345678"), {.kind = Kind::Local, .byteCount = 64}},
                  {buffer(), {.type = CL_MEM_OBJECT_BUFFER, .parent = 0, .offset = 128, .size = 4}});
}

Capture sharing() {
  Capture capture = buffers();
  capture.memory[0].type = kSvmType;
  capture.arguments[0] = {.kind = Kind::Svm, .name = "p", .memory = 0, .byteCount = 8};
  capture.pointers = {{CapturedPointer::Holder::Memory, 0, 16, 0, 132},
                      {CapturedPointer::Holder::Argument, 1, 0, 0, 4}};
  return capture;
}

Capture sampling() {
  CapturedMemory mipmapped = image(CL_MEM_OBJECT_IMAGE2D, {CL_RGBA, CL_UNORM_INT8}, {2, 2, 1}, 20);
  mipmapped.levels = 2;
  const CapturedArgument sampler{.kind = Kind::Sampler,
                                 .bytes = std::string(zeros(16)),
                                 .samplerProperties = {CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE,
                                                       CL_SAMPLER_ADDRESSING_MODE_Y_WEFT, CL_ADDRESS_REPEAT}};
  return launchOf("i", {memory(0), sampler}, {mipmapped});
}

Capture otherImages() {
  CapturedMemory view = image(CL_MEM_OBJECT_IMAGE1D_BUFFER, {CL_R, CL_SIGNED_INT32}, {3, 1, 1}, 0);
  view.parent = 0;
  return launchOf("j", {memory(1), memory(2), memory(3), memory(4), memory(5)},
                  {buffer(), image(CL_MEM_OBJECT_IMAGE1D, {CL_RG, CL_HALF_FLOAT}, {2, 1, 1}, 8),
                   image(CL_MEM_OBJECT_IMAGE1D_ARRAY, {CL_R, CL_FLOAT}, {1, 2, 1}, 8), view,
                   image(CL_MEM_OBJECT_IMAGE2D_ARRAY, {CL_RGB, CL_UNORM_SHORT_565}, {1, 2, 2}, 8),
                   image(CL_MEM_OBJECT_IMAGE3D, {CL_A, CL_SNORM_INT8}, {2, 2, 2}, 8)});
}

std::string inputOf(Capture capture, void (*change)(Capture&) = nullptr) {
  if (change) change(capture);
  return archive(capture).substr(sizeof(uint64_t));
}

}  // namespace

std::vector<Sample> samples() {
  session();
  return {
      {"buffers", true, inputOf(buffers())},
      {"sampling", true, inputOf(sampling())},
      {"other-images", true, inputOf(otherImages())},
      {"sharing", true, inputOf(sharing())},
      {"short-result", false,
       inputOf(buffers(),
               [](Capture& c) {
                 c.hasEnded = true;
                 c.results = {"x", ""};
               })},
      {"pointer-past-holder", false, inputOf(sharing(), [](Capture& c) { c.pointers[0].offset = 128; })},
      {"pointer-to-buffer", false, inputOf(sharing(), [](Capture& c) { c.pointers[0].target = 1; })},
      {"argument-past-svm", false, inputOf(sharing(), [](Capture& c) { c.arguments[0].byteCount = 133; })},
      {"cut-short", false, fileFor(inputOf(buffers())).substr(0, 40)},
      {"value-for-buffer", false, inputOf(buffers(), [](Capture& c) { c.arguments[0] = value("12345678"); })},
      {"value-for-image", false, inputOf(sampling(), [](Capture& c) { c.arguments[0] = value("12345678"); })},
      {"value-for-sampler", false, inputOf(sampling(), [](Capture& c) { c.arguments[1] = value("12345678"); })},
      {"buffer-for-value", false, inputOf(buffers(), [](Capture& c) { c.arguments[1] = memory(0); })},
      {"address-of-border", false,
       inputOf(sampling(), [](Capture& c) { c.arguments[1].samplerProperties = {CL_SAMPLER_BORDER_COLOR_WEFT, 8}; })},
      {"own-parent", false, inputOf(buffers(), [](Capture& c) { c.memory[1].parent = 1; })},
      {"view-past-parent", false, inputOf(buffers(), [](Capture& c) { c.memory[1].size = -64; })},
      {"huge-image", false, inputOf(sampling(), [](Capture& c) { c.memory[0].extent = {16384, 16384, 1}; })}};
}

bool accepts(std::string_view input) try {
  static const bool isQuiet = std::freopen("/dev/null", "w", stdout) != nullptr;
  require(isQuiet, "the output can be dropped");
  const std::string file = fileFor(input);
  if (isLongLaunch(file)) return true;
  const std::string path = scratchFolder() + "/launch.weft";
  const std::string output = scratchFolder() + "/output";
  writeBytes(path, file);
  std::filesystem::remove_all(output);
  return cli::kReplay.run(cli::Invocation(cli::kReplay, {"--images", output, "--buffers", output, path})) == 0;
} catch (const std::bad_alloc&) {
  throw;
} catch (const std::exception& error) {
  require(*error.what() != '\0', "a refusal has a reason");
  return false;
}

}  // namespace weft::fuzz
