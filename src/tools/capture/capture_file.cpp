#include "tools/capture/capture_file.hpp"

#include <CL/cl_weft.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <stdexcept>

#include "support/archive.hpp"
#include "support/saturating.hpp"
#include "support/text.hpp"

namespace weft {
namespace {

constexpr std::string_view kMagic = "WEFTCAPT";
constexpr uint32_t kVersion = 3;

uint32_t checksumOf(std::string_view body) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
}

bool writeNewFile(const std::string& path, std::string_view head, std::string_view body) {
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  if (!file) return false;
  const auto put = [&](std::string_view part) { return std::fwrite(part.data(), 1, part.size(), file) == part.size(); };
  const bool written = put(head) && put(body);
  return std::fclose(file) == 0 && written;
}

// The value of a border colour's property is an address, which no file can supply.
bool areStorableProperties(const std::vector<uint64_t>& properties) {
  for (size_t index = 0; index < properties.size(); index += 2)
    if (properties[index] == CL_SAMPLER_BORDER_COLOR_WEFT) return false;
  return properties.size() % 2 == 0;
}

bool isWithinAddressed(const Capture& capture, uint32_t memory, uint64_t offset) {
  return memory < capture.memory.size() && isAddressed(capture.memory[memory]) && offset <= capture.memory[memory].size;
}

bool isConsistent(const Capture& capture, const CapturedPointer& pointer) {
  size_t room = 0;
  if (pointer.holder == CapturedPointer::Holder::Memory && pointer.index < capture.memory.size())
    room = capture.memory[pointer.index].contents.size();
  if (pointer.holder == CapturedPointer::Holder::Argument && pointer.index < capture.arguments.size())
    room = capture.arguments[pointer.index].bytes.size();
  return saturatingAdd(pointer.offset, sizeof(void*)) <= room &&
         isWithinAddressed(capture, pointer.target, pointer.targetOffset);
}

bool readBody(std::string_view body, uint32_t version, Capture& capture) {
  ArchiveReader reader(body);
  return reader.read(capture.program, capture.kernel, capture.dimensions, capture.globalSize, capture.globalOffset,
                     capture.localSize, capture.arguments, capture.memory) &&
         (version < 2 || reader.read(capture.pointers)) &&
         (version < 3 || reader.read(capture.hasEnded, capture.results, capture.device)) && reader.rest().empty();
}

bool isConsistent(const Capture& capture) {
  for (size_t index = 0; index < capture.memory.size(); ++index)
    if (const CapturedMemory& memory = capture.memory[index];
        (memory.parent != kNoMemory && memory.parent >= index) || (memory.type == kVariablesType && index != 0))
      return false;
  if (capture.results.size() != (capture.hasEnded ? capture.memory.size() : 0)) return false;
  for (size_t index = 0; index < capture.results.size(); ++index)
    if (!capture.results[index].empty() && capture.results[index].size() != capture.memory[index].contents.size())
      return false;
  return capture.dimensions >= 1 && capture.dimensions <= 3 &&
         std::ranges::all_of(capture.pointers,
                             [&](const CapturedPointer& pointer) { return isConsistent(capture, pointer); }) &&
         std::ranges::all_of(capture.arguments, [&](const CapturedArgument& argument) {
           return argument.kind <= CapturedArgument::Kind::Svm &&
                  (argument.kind != CapturedArgument::Kind::Svm ||
                   isWithinAddressed(capture, argument.memory, argument.byteCount)) &&
                  areStorableProperties(argument.samplerProperties) &&
                  (argument.memory == kNoMemory || argument.memory < capture.memory.size());
         });
}

}  // namespace

void writeCapture(const Capture& capture, const std::string& path) {
  // Renaming would replace a device or a pipe, not write to it.
  std::error_code missing;
  if (const auto status = std::filesystem::status(path, missing); exists(status) && !is_regular_file(status))
    throw std::runtime_error(concat("cannot write ", path, ": it is not a regular file"));

  const std::string body = archive(capture);
  const std::string temporary = concat(path, '.', getpid());
  if (writeNewFile(temporary, concat(kMagic, archive(kVersion, checksumOf(body))), body) &&
      std::rename(temporary.c_str(), path.c_str()) == 0)
    return;
  const int reason = errno;
  unlink(temporary.c_str());
  throw std::system_error(reason, std::generic_category(), "cannot write " + path);
}

Capture parseCapture(std::string_view file) {
  if (!file.starts_with(kMagic)) throw std::runtime_error("this is not a capture; `weft capture` makes one");
  ArchiveReader reader(file.substr(kMagic.size()));
  uint32_t version = 0;
  uint32_t checksum = 0;
  if (reader.read(version) && (version < 1 || version > kVersion))
    throw std::runtime_error(
        concat("the capture is in format ", version, ", and this release reads 1 to ", kVersion, "; upgrade Weft"));
  if (!reader.read(checksum) || checksum != checksumOf(reader.rest()))
    throw std::runtime_error("the capture is damaged or cut short: its checksum does not match");
  Capture capture;
  if (!readBody(reader.rest(), version, capture) || !isConsistent(capture))
    throw std::runtime_error("the capture is malformed");
  return capture;
}

}  // namespace weft
