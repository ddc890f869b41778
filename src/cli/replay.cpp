#include <CL/cl_weft.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <span>

#include "abi/program_binary.hpp"
#include "cli/captures.hpp"
#include "cli/commands.hpp"
#include "cli/elements.hpp"
#include "cli/files.hpp"
#include "cli/installation.hpp"
#include "cli/picture.hpp"
#include "cli/restored_launch.hpp"
#include "cli/table.hpp"
#include "core/texel_codec.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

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

std::string describeNumbers(const CapturedMemory& memory, const CapturedArgument& argument, std::string_view bytes) {
  if (!isImage(memory)) return rangeOf(elementTypeOf(argument.typeName), bytes).text();
  const ImageFormat format = layoutOf(memory).format;
  NumberRange range;
  for (size_t start = 0; start < bytes.size(); start += format.texelBytes()) {
    const std::array<double, 4> channels = unpackChannels(format, &bytes[start]);
    // A kernel reads any fraction as a float.
    for (const double value : std::span(channels).first(format.order.channels))
      range.add(value == std::trunc(value) ? value : static_cast<float>(value));
  }
  return range.text();
}

// Of the program's units, the one that names the kernel.
Unit& unitOfKernel(ProgramContents& program, const std::string& kernel) {
  const auto found = std::ranges::find_if(
      program.units, [&](const Unit& unit) { return unit.source.find(kernel) != std::string::npos; });
  return found != program.units.end() ? *found : program.units.front();
}

ProgramContents programOf(const Capture& capture) {
  llvm::Expected<ProgramContents> program = readProgramBinary(capture.program, /*compilerId=*/"");
  if (!program) throw std::runtime_error("the capture is malformed: " + llvm::toString(program.takeError()));
  if (program->units.empty()) throw std::runtime_error("the capture is malformed: it has no source");
  return std::move(*program);
}

// Reads each memory argument, and writes those that the options ask for as NAME.MOMENT.png, or .bin and .npy.
Words snapshot(const Invocation& invocation, const Capture& capture, const RestoredLaunch& launch, const char* moment) {
  Words contents;
  for (const CapturedArgument& argument : inputsOf(capture)) {
    contents.push_back(argument.memory == kNoMemory ? "" : launch.read(argument.memory));
    if (argument.memory == kNoMemory) continue;
    const CapturedMemory& memory = capture.memory[argument.memory];
    const bool isBuffer = !isImage(memory);
    const std::string folder = invocation.value(isBuffer ? "buffers" : "images");
    if (folder.empty()) continue;
    makeFolder(folder);
    std::string name = printable(argument.name);
    std::ranges::replace(name, '/', '_');
    const std::string stem = concat(folder, '/', name, '.', moment);
    if (isBuffer) {
      writeFile(stem + ".bin", contents.back());
      writeFile(stem + ".npy", npyOf(elementTypeOf(argument.typeName), contents.back()));
    } else {
      pictureOf(layoutOf(memory), contents.back()).savePng(stem + ".png");
    }
  }
  return contents;
}

void runAndDescribe(const Invocation& invocation, const Capture& capture, const Session& session) {
  const RestoredLaunch launch(session, capture);
  const Words before = snapshot(invocation, capture, launch, "before");
  const double time = launch.run();
  const Words after = snapshot(invocation, capture, launch, "after");

  Table arguments("lllll", "  ");
  const std::vector<CapturedArgument> inputs = inputsOf(capture);
  for (size_t index = 0; index < inputs.size(); ++index) {
    const CapturedArgument& argument = inputs[index];
    arguments.add(
        {argument.name, argument.typeName, describeArgument(capture, argument),
         argument.memory == kNoMemory ? "" : describeChange(before[index], after[index]),
         argument.memory == kNoMemory ? "" : describeNumbers(capture.memory[argument.memory], argument, after[index])});
  }
  std::printf("Ran %s on %s: %s\n%s", printable(capture.kernel).c_str(), describeRange(capture).c_str(),
              milliseconds(time).c_str(), arguments.text().c_str());
}

// Runs `weft TOOL OPTIONS -- weft replay FILE`. The options that are settings are in the environment by now.
int replayUnder(const Command& tool, Words words, const Invocation& invocation) {
  words.insert(words.end(), {"--", commandPath(), "replay"});
  for (const char* option : {"images", "buffers", "source"})
    if (invocation.has(option)) words.push_back(concat("--", option, '=', invocation.value(option)));
  words.insert(words.end(), {"--", invocation.operands().front()});
  return tool.run(Invocation(tool, words));
}

int replay(const Invocation& invocation) {
  CaptureFile file(invocation.operands().front());
  Capture& capture = file.capture;
  if (invocation.has("write-source")) {
    ProgramContents program = programOf(capture);
    writeFile(invocation.value("write-source"), unitOfKernel(program, capture.kernel).source);
    return 0;
  }
  if (invocation.has("source")) {
    ProgramContents program = programOf(capture);
    unitOfKernel(program, capture.kernel).source = readFile(invocation.value("source"));
    capture.program = writeProgramBinary(program, /*compilerId=*/"");
  }
  if (!capture.device.empty())
    setenv(capture.device == "gpu" ? "WEFT_DEVICE_TYPE" : "WEFT_IMITATE", capture.device.c_str(), /*replace=*/0);
  if (invocation.has("debug"))
    return replayUnder(kDebug, {invocation.has("check") ? "--check" : "--start"}, invocation);
  if (invocation.has("check")) return replayUnder(kCheck, {}, invocation);
  setenv("WEFT_SUPERVISOR", "/dev/null", 0);  // so that a crash is explained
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
                {"buffers", "DIR",
                 "Write each buffer argument to DIR, as NAME.before.npy and NAME.after.npy, and as .bin"},
                {"write-source", "FILE.cl", "Only write the kernel's source to FILE.cl"},
                {"source", "FILE.cl", "Run this source in place of the one that was saved"},
                {"check", nullptr, "Run it under `weft check`"},
                {"debug", nullptr, "Run it in gdb, to the kernel's first line or, with --check, the first finding"}},
    .takesDeviceOptions = true,
    .examples = {{"weft replay --images out launch.weft", "See what the kernel read and wrote"},
                 {"weft replay --source edited.cl launch.weft", "Try a fix, with the saved options and headers"},
                 {"weft replay --check --debug launch.weft", "Stop in gdb at the kernel's first bug"},
                 {"weft check --sarif out.sarif -- weft replay launch.weft", "Use any option of another command"}},
    .run = replay};

}  // namespace weft::cli
