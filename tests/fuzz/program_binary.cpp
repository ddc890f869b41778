// A program binary. An input that starts with the magic is a whole file. Any other is the part after the checksum, and
// gets the right one. Bitcode is trusted, so a shortcut is its other fields, and this build's bitcode goes before them.

#include "fuzz/sample_program.hpp"
#include "fuzz/support.hpp"
#include "fuzz/target.hpp"
#include "support/archive.hpp"

namespace weft::fuzz {
namespace {

using test::Owned;

constexpr std::string_view kMagic = "WEFTPROG";
constexpr size_t kHeadBytes = kMagic.size() + sizeof(uint32_t) + sizeof(uint64_t);
constexpr std::string_view kThisBuild = "me";

struct Body {
  cl_program_binary_type type = 0;
  std::vector<Unit> units;
  std::string writer;
  std::string shortcut;
};

struct Genuine {
  Genuine() : file(binaryOf(session().build(kSampleSource).get())) {
    require(unarchive(file.substr(kHeadBytes), body) && unarchive(body.shortcut, compiled), "the format is known");
  }

  std::string file;
  Body body;
  CompiledUnits compiled;
};

const Genuine& genuine() {
  static const Genuine instance;
  return instance;
}

std::string sealed(std::string_view body) {
  return std::string(kMagic) + archive(uint32_t{1}, XXH3_64bits(body.data(), body.size())) + std::string(body);
}

std::string fileFor(std::string_view input) {
  if (input.starts_with(kMagic)) return std::string(input);
  Body body;
  if (!unarchive(input, body) || body.writer != kThisBuild) return sealed(input);
  body.writer = genuine().body.writer;
  body.shortcut.insert(0, archive(genuine().compiled.shards));
  return sealed(archive(body));
}

// Its source does not compile, so it is accepted only if the shortcut is.
std::string withShortcut(cl_program_binary_type type, CompiledUnits compiled) {
  compiled.shards.clear();
  return archive(Body{type, {{"?"}}, std::string(kThisBuild), archive(compiled).substr(sizeof(uint64_t))});
}

}  // namespace

std::vector<Sample> samples() {
  constexpr cl_program_binary_type kExecutable = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  const Unit caller{"#include \"a/h\"\nkernel void k(){f();}", "-DX=1 -Ia", {{"a/h", "void f(void);", 0}}};
  const Unit callee{"void f(void){}"};
  const std::string linked = archive(Body{kExecutable, {caller, callee}});
  std::vector<Sample> all{{"whole", true, sealed(linked)},
                          {"cut-short", false, sealed(linked).substr(0, 60)},
                          {"two-units", true, linked},
                          {"no-units", false, archive(Body{kExecutable})},
                          {"false-count", false, archive(kExecutable, UINT64_MAX)},
                          {"bad-options", false, archive(Body{kExecutable, {{"", "-Xclang"}}})},
                          {"executable", true, withShortcut(kExecutable, genuine().compiled)},
                          {"object", true, withShortcut(CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, {})},
                          {"library", true, withShortcut(CL_PROGRAM_BINARY_TYPE_LIBRARY, {})}};
  CompiledUnits withShortGroups = genuine().compiled;
  withShortGroups.kernels.front().allowsShortGroups = true;
  all.push_back({"short-groups", true, withShortcut(kExecutable, withShortGroups)});
  for (const Spoiler& spoiler : kSpoilers) {
    CompiledUnits compiled = genuine().compiled;
    spoiler.spoil(compiled.kernels.back());
    all.push_back({spoiler.name, false, withShortcut(kExecutable, compiled)});
  }
  return all;
}

bool accepts(std::string_view input) {
  const std::string file = fileFor(input);
  const size_t size = file.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
  cl_device_id device = session().device();
  cl_int status = CL_SUCCESS;
  const Owned<cl_program> program(
      clCreateProgramWithBinary(session().context(), 1, &device, &size, &bytes, nullptr, &status));
  require(status == (program ? CL_SUCCESS : CL_INVALID_BINARY), "a binary is taken or is invalid");
  if (!program) return false;

  require(binaryOf(program.get()).starts_with(kMagic), "a binary that was taken can be saved again");
  status = clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr);
  require(status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE, "a binary builds or fails to link");
  if (status == CL_SUCCESS) exerciseKernels(program.get());
  return true;
}

}  // namespace weft::fuzz
