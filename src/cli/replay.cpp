#include <CL/cl_half.h>
#include <CL/cl_weft.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <map>
#include <numeric>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/installation.hpp"
#include "cli/picture.hpp"
#include "cli/restored_launch.hpp"
#include "cli/table.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

constexpr size_t kMaxShownBytes = 32;

std::string shape(const std::array<uint64_t, 3>& size, unsigned dimensions, const char* separator = " x ") {
  std::string text = concat(size[0]);
  for (unsigned axis = 1; axis < dimensions; ++axis) text += concat(separator, size[axis]);
  return text;
}

template <class T>
std::string numberAt(const char* bytes) {
  T number;
  std::memcpy(&number, bytes, sizeof number);
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number).ptr};
}

std::string halfAt(const char* bytes) {
  cl_half bits = 0;
  std::memcpy(&bits, bytes, sizeof bits);
  const float number = cl_half_to_float(bits);
  return numberAt<float>(reinterpret_cast<const char*>(&number));
}

struct ScalarType {
  std::string_view name;
  size_t bytes;
  std::string (*show)(const char*);
};

constexpr ScalarType kScalarTypes[] = {{"char", 1, numberAt<cl_char>},
                                       {"uchar", 1, numberAt<cl_uchar>},
                                       {"short", 2, numberAt<cl_short>},
                                       {"ushort", 2, numberAt<cl_ushort>},
                                       {"int", 4, numberAt<cl_int>},
                                       {"uint", 4, numberAt<cl_uint>},
                                       {"long", 8, numberAt<cl_long>},
                                       {"ulong", 8, numberAt<cl_ulong>},
                                       {"float", 4, numberAt<float>},
                                       {"double", 8, numberAt<double>},
                                       {"half", 2, halfAt}};

// Scalars and vectors as numbers, and other types as bytes.
std::string describeValue(const CapturedArgument& argument) {
  const std::string& bytes = argument.bytes;
  const std::string element = argument.typeName.substr(0, argument.typeName.find_last_not_of("0123456789") + 1);
  const ScalarType* type = std::ranges::find(kScalarTypes, element, &ScalarType::name);
  if (type == std::end(kScalarTypes))
    return concat("bytes ", boost::algorithm::hex_lower(bytes.substr(0, kMaxShownBytes)),
                  bytes.size() > kMaxShownBytes ? "..." : "");
  const size_t count = std::min<size_t>(bytes.size() / type->bytes, argument.typeName.ends_with('3') ? 3 : SIZE_MAX);
  std::string text;
  for (size_t index = 0; index < count; ++index)
    text += concat(index == 0 ? "" : ", ", type->show(&bytes[index * type->bytes]));
  return text;
}

std::string describeMemory(const CapturedMemory& memory) {
  if (memory.type == CL_MEM_OBJECT_BUFFER || memory.type == kVariablesType) return concat(memory.size, " bytes");
  if (memory.type == kSvmType) return concat(memory.size, " bytes of SVM");
  const ImageLayout layout = layoutOf(memory);
  return concat(shape(memory.extent, layout.kind.axes()), ' ', layout.format.order.name, ' ', layout.format.type.name);
}

std::string describeSampler(const CapturedArgument& argument) {
  constexpr const char* kAddressing[] = {"no addressing", "clamp to edge", "clamp", "repeat", "mirrored repeat"};
  std::map<uint64_t, uint64_t> properties;
  for (size_t index = 0; index < argument.samplerProperties.size(); index += 2)
    properties[argument.samplerProperties[index]] = argument.samplerProperties[index + 1];
  const auto mode = [&](uint64_t axis) {
    return kAddressing[(properties[axis] - CL_ADDRESS_NONE) % std::size(kAddressing)];
  };
  const std::string_view x = mode(CL_SAMPLER_ADDRESSING_MODE_X_WEFT);
  const std::string_view y = mode(CL_SAMPLER_ADDRESSING_MODE_Y_WEFT);
  const std::string_view z = mode(CL_SAMPLER_ADDRESSING_MODE_Z_WEFT);
  return concat(properties[CL_SAMPLER_NORMALIZED_COORDS] != 0 ? "normalized, " : "",
                x == y && y == z ? concat(x) : concat(x, '/', y, '/', z),
                properties[CL_SAMPLER_FILTER_MODE] == CL_FILTER_LINEAR ? ", linear" : ", nearest");
}

std::string describeArgument(const Capture& capture, const CapturedArgument& argument) {
  switch (argument.kind) {
    case CapturedArgument::Kind::Value: return describeValue(argument);
    case CapturedArgument::Kind::Local: return concat(argument.byteCount, " bytes of local memory");
    case CapturedArgument::Kind::Sampler: return describeSampler(argument);
    case CapturedArgument::Kind::Svm:
      return describeMemory(capture.memory[argument.memory]) +
             (argument.byteCount == 0 ? "" : concat(", from byte ", argument.byteCount));
    case CapturedArgument::Kind::Memory: break;
  }
  return argument.memory == kNoMemory ? "NULL" : describeMemory(capture.memory[argument.memory]);
}

std::string describeChange(std::string_view before, std::string_view after) {
  const size_t changed =
      std::inner_product(before.begin(), before.end(), after.begin(), size_t{0}, std::plus(), std::not_equal_to());
  return changed == 0 ? "unchanged" : counted(changed, "byte", "bytes") + " changed";
}

std::string describeRange(const Capture& capture) {
  std::string text = "a range of " + shape(capture.globalSize, capture.dimensions);
  if (capture.localSize[0] != 0) text += " in groups of " + shape(capture.localSize, capture.dimensions);
  if (capture.globalOffset != decltype(capture.globalOffset){})
    text += concat(", from (", shape(capture.globalOffset, capture.dimensions, ", "), ')');
  return text;
}

// The arguments, and then the program's variables and the SVM allocations that are none.
std::vector<CapturedArgument> inputsOf(const Capture& capture) {
  std::vector<CapturedArgument> inputs = capture.arguments;
  for (uint32_t index = 0; index < capture.memory.size(); ++index)
    if (isAddressed(capture.memory[index]) &&
        std::ranges::count(capture.arguments, index, &CapturedArgument::memory) == 0)
      inputs.push_back({.kind = CapturedArgument::Kind::Svm,
                        .name = capture.memory[index].type == kSvmType ? concat("svm-", index) : "program-variables",
                        .memory = index});
  return inputs;
}

// Reads each memory argument, and writes those that the options ask for as NAME.MOMENT.png or .bin.
Words snapshot(const Invocation& invocation, const Capture& capture, const RestoredLaunch& launch, const char* moment) {
  Words contents;
  for (const CapturedArgument& argument : inputsOf(capture)) {
    contents.push_back(argument.memory == kNoMemory ? "" : launch.read(argument.memory));
    if (argument.memory == kNoMemory) continue;
    const CapturedMemory& memory = capture.memory[argument.memory];
    const bool isBuffer = !isImage(memory);
    const std::string folder = invocation.value(isBuffer ? "buffers" : "images");
    if (folder.empty()) continue;
    if (std::error_code error; std::filesystem::create_directories(folder, error), error)
      throw std::system_error(error, "cannot create " + folder);
    std::string name = printable(argument.name);
    std::ranges::replace(name, '/', '_');
    const std::string stem = concat(folder, '/', name, '.', moment);
    if (isBuffer)
      writeFile(stem + ".bin", contents.back());
    else
      pictureOf(layoutOf(memory), contents.back()).savePng(stem + ".png");
  }
  return contents;
}

void runAndDescribe(const Invocation& invocation, const Capture& capture, const Session& session) {
  const RestoredLaunch launch(session, capture);
  const Words before = snapshot(invocation, capture, launch, "before");
  const double time = launch.run();
  const Words after = snapshot(invocation, capture, launch, "after");

  Table arguments("llll", "  ");
  const std::vector<CapturedArgument> inputs = inputsOf(capture);
  for (size_t index = 0; index < inputs.size(); ++index) {
    const CapturedArgument& argument = inputs[index];
    arguments.add({argument.name, argument.typeName, describeArgument(capture, argument),
                   argument.memory == kNoMemory ? "" : describeChange(before[index], after[index])});
  }
  std::printf("Ran %s on %s: %s\n%s", printable(capture.kernel).c_str(), describeRange(capture).c_str(),
              milliseconds(time).c_str(), arguments.text().c_str());
}

// Runs `weft TOOL OPTIONS -- weft replay FILE`. The options that are settings are in the environment by now.
int replayUnder(const Command& tool, Words words, const Invocation& invocation) {
  words.insert(words.end(), {"--", commandPath(), "replay"});
  for (const char* option : {"images", "buffers"})
    if (invocation.has(option)) words.push_back(concat("--", option, '=', invocation.value(option)));
  words.insert(words.end(), {"--", invocation.operands().front()});
  return tool.run(Invocation(tool, words));
}

Capture parseOrBlame(std::string_view file, const std::string& path) try {
  return parseCapture(file);
} catch (const std::runtime_error& error) {
  throw std::runtime_error(concat(path, ": ", error.what()));
}

int replay(const Invocation& invocation) {
  const std::string& path = invocation.operands().front();
  const std::string file = readFile(path);
  const Capture capture = parseOrBlame(file, path);
  if (invocation.has("debug"))
    return replayUnder(kDebug, {invocation.has("check") ? "--check" : "--start"}, invocation);
  if (invocation.has("check")) return replayUnder(kCheck, {}, invocation);
  withWeft([&](const Session& session) { runAndDescribe(invocation, capture, session); });
  return 0;
}

}  // namespace

constexpr Command kReplay{
    .name = "replay",
    .operands = "FILE",
    .summary = "Run a captured launch without its application",
    .description =
        "Runs the launch that `weft capture` saved in FILE, and lists its arguments and what it changed.\n"
        "A capture is a program: replay only those that you would trust as one.\n",
    .options = {{"images", "DIR", "Write each image argument to DIR, as NAME.before.png and NAME.after.png"},
                {"buffers", "DIR", "Write each buffer argument to DIR, as NAME.before.bin and NAME.after.bin"},
                {"check", nullptr, "Run it under `weft check`"},
                {"debug", nullptr, "Run it in gdb, to the kernel's first line or, with --check, the first finding"}},
    .takesDeviceOptions = true,
    .examples = {{"weft replay --images out launch.weft", "See what the kernel read and wrote"},
                 {"weft replay --check --debug launch.weft", "Stop in gdb at the kernel's first bug"},
                 {"weft check --sarif out.sarif -- weft replay launch.weft", "Use any option of another command"}},
    .run = replay};

}  // namespace weft::cli
