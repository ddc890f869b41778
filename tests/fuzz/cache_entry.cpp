// The cache's entries for a program and for a variant of its kernel. An input's first byte picks the entry. The rest
// is a whole file if that byte is a capital, and else a payload, which gets the right key and checksum. Bitcode and
// machine code are trusted, so a payload that has any gets the genuine ones.
#include <filesystem>
#include <utility>

#include "core/cache_files.hpp"
#include "devices/cpu/client/compile.hpp"
#include "fuzz/sample_program.hpp"
#include "fuzz/support.hpp"
#include "fuzz/target.hpp"
#include "support/archive.hpp"

namespace weft::fuzz {
namespace {

namespace fs = std::filesystem;
using cpu::CachedProgram;

std::string& codeOf(CachedProgram& program) {
  std::vector<std::string>& shards = program.result.contents.compiled.shards;
  shards.resize(1);
  return shards.front();
}

std::string& codeOf(CompiledVariant& variant) { return variant.image.bytes; }

// All that says where the code is within its bytes.
void trustAlso(CachedProgram& /*program*/, const CachedProgram& /*genuine*/) {}
void trustAlso(CompiledVariant& variant, const CompiledVariant& genuine) {
  variant.image.entry = genuine.image.entry;
  variant.image.executableBytes = genuine.image.executableBytes;
  variant.image.pointers = genuine.image.pointers;
}

template <class Payload>
class Entry {
 public:
  // Takes the file that the cache has gained.
  explicit Entry(const std::string& knownPath = "") {
    for (const fs::path& path : fs::directory_iterator(cacheFolder()))
      if (path.filename().string().starts_with(kCacheEntryPrefix) && path != knownPath) path_ = path;
    file_ = readBytes(path_);
    Digest checksum;
    std::string payload;
    require(unarchive(file_, key_, checksum, payload) && unarchive(payload, sample_), "the format is known");
    code_ = std::exchange(codeOf(sample_), "c");
  }

  const std::string& path() const { return path_; }
  const Payload& sample() const { return sample_; }

  std::string sealed(std::string payload) const {
    if (Payload parsed; unarchive(payload, parsed) && !codeOf(parsed).empty()) {
      trustAlso(parsed, sample_);
      codeOf(parsed) = code_;
      payload = archive(parsed);
    }
    return archive(key_, digestOf(payload), payload);
  }

  // Weft replaces an entry that it refuses.
  bool survives(const std::string& file, void (*use)()) const {
    install(file);
    use();
    const bool kept = readBytes(path_) == file;
    install(file_);
    return kept;
  }

 private:
  // Whatever the umask, as Weft refuses an entry that others can write.
  void install(const std::string& file) const {
    writeBytes(path_, file);
    fs::permissions(path_, fs::perms::owner_read | fs::perms::owner_write);
  }

  std::string path_;
  std::string file_;
  Digest key_{};
  Payload sample_;
  std::string code_;
};

void buildAndExercise() { exerciseKernels(session().build(kSampleSource).get()); }

void buildAndLaunch() {
  std::vector<int> result{0};
  session().run(kSampleSource, {{1}}, result);
  require(result[0] == 7, "a damaged cache only costs time");
}

const Entry<CachedProgram>& programEntry() {
  static const auto entry = (buildAndExercise(), Entry<CachedProgram>());
  return entry;
}

const Entry<CompiledVariant>& variantEntry() {
  static const std::string known = programEntry().path();
  static const auto entry = (buildAndLaunch(), Entry<CompiledVariant>(known));
  return entry;
}

template <class Change>
std::string program(Change change) {
  CachedProgram result = programEntry().sample();
  change(result.result.contents);
  return 'p' + archive(result);
}

template <class Change>
std::string variant(Change change) {
  CompiledVariant result = variantEntry().sample();
  change(result);
  return 'v' + archive(result);
}

}  // namespace

std::vector<Sample> samples() {
  CachedProgram outdated = programEntry().sample();
  outdated.lookups.push_back({"missing.h", {1, 2}});
  std::vector<Sample> all{
      {"program", true, program([](ProgramContents&) {})},
      {"variant", true, variant([](CompiledVariant& code) { code.scattered.push_back({"input.cl", 1, true}); })},
      {"whole-file", false, 'P' + programEntry().sealed("")},
      {"another-key", false, 'V' + programEntry().sealed("")},
      {"outdated", false, 'p' + archive(outdated)},
      {"no-type", false, program([](ProgramContents& contents) { contents.type = CL_PROGRAM_BINARY_TYPE_NONE; })},
      {"other-type", false, program([](ProgramContents& contents) { contents.type = CL_PROGRAM_BINARY_TYPE_LIBRARY; })},
      {"no-units", false, program([](ProgramContents& contents) { contents.units.clear(); })},
      {"no-bitcode", false, program([](ProgramContents& contents) { contents.compiled.shards.clear(); })},
      {"no-object", false, variant([](CompiledVariant& code) { code.image.bytes.clear(); })},
      {"huge-scratch", false, variant([](CompiledVariant& code) { code.traits.scratchBytesPerGang = -1; })},
      {"no-width", false, variant([](CompiledVariant& code) {
         code.traits.width = 0;
         code.traits.hasBarriers = true;
       })}};
  for (const Spoiler& spoiler : kSpoilers)
    all.push_back({spoiler.name, false,
                   program([&](ProgramContents& contents) { spoiler.spoil(contents.compiled.kernels.back()); })});
  return all;
}

bool accepts(std::string_view input) {
  if (input.empty()) return false;
  const std::string rest(input.substr(1));
  const bool isWhole = std::isupper(static_cast<unsigned char>(input[0]));
  const auto offer = [&](const auto& entry, void (*use)()) {
    return entry.survives(isWhole ? rest : entry.sealed(rest), use);
  };
  return input[0] == 'v' || input[0] == 'V' ? offer(variantEntry(), buildAndLaunch)
                                            : offer(programEntry(), buildAndExercise);
}

}  // namespace weft::fuzz
