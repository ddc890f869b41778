#include "abi/program_binary.hpp"

#include "abi/consistency.hpp"
#include "support/archive.hpp"
#include "support/digest.hpp"

namespace weft {
namespace {

constexpr std::string_view kMagic = "WEFTPROG";
constexpr uint32_t kVersion = 1;

uint64_t checksumOf(std::string_view body) { return XXH3_64bits(body.data(), body.size()); }

bool isProgramType(cl_program_binary_type type) {
  return type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || type == CL_PROGRAM_BINARY_TYPE_LIBRARY ||
         type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

}  // namespace

std::string writeProgramBinary(const ProgramContents& contents, std::string_view compilerId) {
  const std::string body = archive(contents.type, contents.units, compilerId, archive(contents.compiled));
  return std::string(kMagic) + archive(kVersion, checksumOf(body)) + body;
}

llvm::Expected<ProgramContents> readProgramBinary(std::string_view binary, std::string_view compilerId) {
  if (!binary.starts_with(kMagic))
    return llvm::createStringError("this is not a Weft program binary; build the program from its source");
  ArchiveReader reader(binary.substr(kMagic.size()));
  uint32_t version = 0;
  uint64_t checksum = 0;
  if (reader.read(version) && version != kVersion)
    return llvm::createStringError("the binary is in format " + llvm::Twine(version) + ", and this release reads " +
                                   llvm::Twine(kVersion) + "; upgrade Weft or build the program from its source");
  if (!reader.read(checksum) || checksum != checksumOf(reader.rest()))
    return llvm::createStringError("the binary is damaged or cut short: its checksum does not match");

  ProgramContents contents;
  std::string_view writer;
  std::string_view shortcut;
  if (!unarchive(reader.rest(), contents.type, contents.units, writer, shortcut) || !isProgramType(contents.type) ||
      contents.units.empty())
    return llvm::createStringError("the binary is malformed");
  if (writer != compilerId || !unarchive(shortcut, contents.compiled) || !isConsistent(contents))
    contents.compiled = {};
  return contents;
}

}  // namespace weft
