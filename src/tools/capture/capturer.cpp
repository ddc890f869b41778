#include "tools/capture/capturer.hpp"

#include <CL/cl_ext.h>
#include <CL/cl_weft.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <list>
#include <unordered_map>

#include "abi/program_binary.hpp"
#include "core/image.hpp"
#include "core/log.hpp"
#include "core/sampler.hpp"
#include "core/svm.hpp"
#include "support/own_file.hpp"
#include "tools/capture/capture_file.hpp"
#include "tools/wrapped_command.hpp"

namespace weft::capture {
namespace {

using Kind = CapturedArgument::Kind;

std::string_view textOf(const void* bytes, size_t size) { return {static_cast<const char*>(bytes), size}; }

// Row by row: a window into a larger picture has no padding after its last row.
std::string packedTexels(const Image& image) {
  std::string texels;
  for (const ImageLevel& level : std::span(image.view().levels, image.view().levelCount))
    for (int32_t z = 0; z < level.size[2]; ++z)
      for (int32_t y = 0; y < level.size[1]; ++y)
        texels +=
            textOf(level.data + z * level.slicePitch + y * level.rowPitch, level.size[0] * image.format().texelBytes());
  return texels;
}

// The object whose bytes this one shares in a replay, or null.
const Memory* containerOf(const Memory& memory) {
  if (memory.parent()) return memory.parent();
  return memory.isBuffer() && memory.svm() != &memory ? memory.svm() : nullptr;
}

void describeSampler(const std::byte* slot, CapturedArgument& argument) {
  SamplerState state;
  std::memcpy(&state, slot, sizeof state);
  const SamplerOptions options = optionsOf(state);
  const std::pair<uint64_t, uint64_t> properties[] = {
      {CL_SAMPLER_NORMALIZED_COORDS, options.normalized},
      {CL_SAMPLER_ADDRESSING_MODE_X_WEFT, options.addressing[0]},
      {CL_SAMPLER_ADDRESSING_MODE_Y_WEFT, options.addressing[1]},
      {CL_SAMPLER_ADDRESSING_MODE_Z_WEFT, options.addressing[2]},
      {CL_SAMPLER_FILTER_MODE, options.filter},
      {CL_SAMPLER_MIP_FILTER_MODE_KHR, options.mipFilter},
      {CL_SAMPLER_LOD_MIN_KHR, std::bit_cast<uint32_t>(options.lodMin)},
      {CL_SAMPLER_LOD_MAX_KHR, std::bit_cast<uint32_t>(options.lodMax)}};
  for (const auto& [name, value] : properties)
    argument.samplerProperties.insert(argument.samplerProperties.end(), {name, value});
  if (options.borderColor) argument.bytes = textOf(&*options.borderColor, sizeof *options.borderColor);
}

// Launches are numbered as they start, across all the processes that share the folder.
std::string claimNextFile() {
  static std::atomic<uint64_t> count = 0;
  for (;;) {
    std::array<char, 32> name{};
    std::snprintf(name.data(), name.size(), "/%06" PRIu64 ".weft", ++count);
    const std::string path = settings().capture.folder + name.data();
    if (OwnFile(path, O_WRONLY | O_CREAT | O_EXCL).descriptor() >= 0) return path;
    if (errno != EEXIST) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  }
}

class CapturedLaunch final : public WrappedCommand {
 public:
  CapturedLaunch(std::unique_ptr<Command> launch, const ProgramContents& program, const KernelInfo& kernel,
                 const NDRange& range, const KernelArguments& arguments, const std::byte* variables)
      : WrappedCommand(std::move(launch)),
        capture_{writeProgramBinary({program.type, program.units}, /*compilerId=*/""),
                 kernel.name,
                 range.dimensions,
                 range.globalSize,
                 range.globalOffset,
                 range.localSize},
        variables_(textOf(variables, program.compiled.variables.bytes)) {
    if (!variables_.empty()) {
      capture_.memory.push_back({.type = kVariablesType, .size = variables_.size(), .contents = variables_});
      objects_.emplace_back();
    }
    for (size_t index = 0; index < kernel.args.size(); ++index) addArgument(kernel.args[index], arguments, index);
    if (arguments.svm.reachesSystemMemory && obstacle_.empty()) obstacle_ = "clSetKernelExecInfo says that it reaches";
    for (const void* pointer : arguments.svm.indirect) indexOf(findSvm(pointer).get());
  }

  // Saving the launch takes time, so this command must never count as brief.
  Workload forecast() const override { return {}; }

  Workload prepare(unsigned workers) override {
    attempt(&CapturedLaunch::saveInputs);
    return WrappedCommand::prepare(workers);
  }

  void finish() override {
    WrappedCommand::finish();
    if (!path_.empty()) attempt(&CapturedLaunch::saveResults);
  }

 private:
  void addArgument(const ArgInfo& info, const KernelArguments& arguments, size_t index) {
    const std::byte* slot = reinterpret_cast<const std::byte*>(arguments.block.data()) + info.offset;
    CapturedArgument argument{.name = info.name, .typeName = info.plainTypeName};
    switch (info.kind) {
      case ArgKind::Value: argument.bytes = textOf(slot, info.size); break;
      case ArgKind::Buffer:
      case ArgKind::Image:
        argument.kind = Kind::Memory;
        argument.memory = indexOf(arguments.memory[index]);
        if (info.kind == ArgKind::Buffer) notePointer(arguments.pointer(info), arguments.memory[index], argument);
        break;
      case ArgKind::Local:
        argument.kind = Kind::Local;
        argument.byteCount = arguments.localSizes[index];
        break;
      case ArgKind::Sampler:
        argument.kind = Kind::Sampler;
        describeSampler(slot, argument);
        break;
    }
    capture_.arguments.push_back(std::move(argument));
  }

  void notePointer(const std::byte* pointer, const Memory* memory, CapturedArgument& argument) {
    if (pointer && !memory) obstacle_ = concat("argument ", argument.name, " points to");
    if (!memory || memory->svm() != memory) return;
    argument.kind = Kind::Svm;
    argument.byteCount = pointer - memory->data();
  }

  // Adds the object if it is new, after its parent, so that arguments which share storage still do in a replay.
  uint32_t indexOf(const Memory* memory) {
    if (!memory) return kNoMemory;
    if (const auto known = indices_.find(memory); known != indices_.end()) return known->second;
    const Memory* container = containerOf(*memory);
    CapturedMemory captured{memory->type(), memory->flags() & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY),
                            indexOf(container),
                            static_cast<uint64_t>(container ? memory->data() - container->data() : 0)};
    if (captured.access == 0) captured.access = CL_MEM_READ_WRITE;
    if (memory->svm() == memory) {
      captured.type = kSvmType;
      captured.access |= memory->flags() & (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
    }
    if (memory->isBuffer()) {
      captured.size = memory->size();
    } else {
      const ImageLayout& layout = static_cast<const Image*>(memory)->layout();
      captured.channelOrder = layout.format.order.id;
      captured.channelType = layout.format.type.id;
      captured.extent = layout.size;
      if (memory->parent() && memory->parent()->isBuffer()) {
        captured.rowPitch = layout.pitches.row;
        captured.size = layout.reportedSlicePitch();
      }
      captured.levels = layout.levelCount;
    }
    capture_.memory.push_back(captured);
    objects_.emplace_back(memory);
    return indices_[memory] = objects_.size() - 1;
  }

  // Nothing says which bytes are pointers, so every aligned word that holds an address within an allocation is taken
  // for one. The allocation joins the capture, and is searched in its turn.
  void findPointers() {
    const std::vector<Ref<Memory>> allocations = allSvm();
    if (allocations.empty() && variables_.empty()) return;
    const auto lowest = allocations.empty() ? UINTPTR_MAX : reinterpret_cast<uintptr_t>(allocations.front()->data());
    const auto highest =
        allocations.empty() ? 0 : reinterpret_cast<uintptr_t>(allocations.back()->data() + allocations.back()->size());
    const auto search = [&](CapturedPointer::Holder holder, uint32_t index, std::string_view bytes) {
      for (size_t offset = 0; offset + sizeof(uintptr_t) <= bytes.size(); offset += sizeof(uintptr_t)) {
        uintptr_t word = 0;
        std::memcpy(&word, &bytes[offset], sizeof word);
        if (const uint64_t place = word - reinterpret_cast<uintptr_t>(variables_.data());
            !variables_.empty() && place <= variables_.size())
          capture_.pointers.push_back({holder, index, offset, 0, place});
        if (word < lowest || word > highest) continue;
        if (const Ref<Memory> target = findSvm(std::bit_cast<const void*>(word)))
          capture_.pointers.push_back(
              {holder, index, offset, indexOf(target.get()), word - reinterpret_cast<uintptr_t>(target->data())});
      }
    };
    for (size_t index = 0; index < capture_.arguments.size(); ++index)
      if (capture_.arguments[index].kind == Kind::Value)
        search(CapturedPointer::Holder::Argument, index, capture_.arguments[index].bytes);
    for (size_t index = 0; index < objects_.size(); ++index)
      if (const Memory* memory = objects_[index].get(); !memory || (memory->isBuffer() && !containerOf(*memory)))
        search(CapturedPointer::Holder::Memory, index, memory ? textOf(memory->data(), memory->size()) : variables_);
  }

  void attempt(void (CapturedLaunch::*step)()) {
    try {
      (this->*step)();
    } catch (const std::exception& error) {
      path_.clear();
      logLine(concat("kernel ", capture_.kernel, " was not captured: ", error.what()));
    }
  }

  std::string contentsOf(size_t index) const {
    const Memory* memory = objects_[index].get();
    if (!memory) return std::string(variables_);
    if (containerOf(*memory)) return {};
    return memory->isBuffer() ? std::string(textOf(memory->data(), memory->size()))
                              : packedTexels(static_cast<const Image&>(*memory));
  }

  void saveInputs() {
    capture_.device = settings().card ? settings().card->name : answersAsGpu() ? "gpu" : "";
    if (!obstacle_.empty())
      throw std::runtime_error(obstacle_ + " system memory, whose bounds Weft cannot know; use clSVMAlloc for it");
    findPointers();
    for (size_t index = 0; index < objects_.size(); ++index)
      capture_.memory[index].contents = kept_.emplace_back(contentsOf(index));
    path_ = settings().capture.folder.empty() ? settings().capture.file : claimNextFile();
    writeCapture(capture_, path_);
  }

  void saveResults() {
    capture_.hasEnded = true;
    for (size_t index = 0; index < objects_.size(); ++index) {
      std::string now = contentsOf(index);
      capture_.results.push_back(now == capture_.memory[index].contents ? std::string_view()
                                                                        : kept_.emplace_back(std::move(now)));
    }
    writeCapture(capture_, path_);
  }

  std::string path_;
  std::list<std::string> kept_;  // the bytes that the capture points to
  Capture capture_;
  std::string_view variables_;              // the first of capture_.memory, if there are any
  std::vector<Ref<const Memory>> objects_;  // as in capture_.memory; null for the variables
  std::unordered_map<const Memory*, uint32_t> indices_;
  std::string obstacle_;  // how it comes to use system memory, if it does
};

class Capturer final : public Observer {
 public:
  // New memory is zeroed, or captures of two runs would differ in the bytes that nothing has written.
  void memoryCreated(Memory& memory) override {
    if (!settings().capture.folder.empty() && !containerOf(memory) && !(memory.flags() & CL_MEM_USE_HOST_PTR))
      std::memset(memory.data(), 0, memory.size());
  }

  void wrapLaunch(CommandSlot command, const LaunchDetails& launch) override {
    const CaptureSettings& wanted = settings().capture;
    if ((wanted.kernel.empty() || wanted.kernel == launch.kernel.name) &&
        (!wanted.folder.empty() || ++launches_ == wanted.launch))
      command = std::make_unique<CapturedLaunch>(std::move(command), launch.program, launch.kernel, launch.range,
                                                 launch.arguments, launch.variables);
  }

 private:
  std::atomic<uint64_t> launches_ = 0;
};

}  // namespace

std::unique_ptr<Observer> makeCapturerIfAsked() {
  return settings().capture.file.empty() && settings().capture.folder.empty() ? nullptr : std::make_unique<Capturer>();
}

}  // namespace weft::capture
