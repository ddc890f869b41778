#include "tools/coverage/counter.hpp"

#include <sys/mman.h>

#include <bit>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "abi/gang_call.hpp"
#include "core/error.hpp"
#include "core/settings.hpp"
#include "devices/cpu/client/compile.hpp"
#include "devices/cpu/client/requests.hpp"
#include "support/archive.hpp"
#include "support/own_file.hpp"
#include "tools/source_copies.hpp"
#include "tools/source_files.hpp"
#include "tools/wrapped_command.hpp"

namespace weft::coverage {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

thread_local uint64_t* runningCounters = nullptr;

void count(uint32_t counter, void* /*state*/, uint32_t lanes, const LaneValues* /*operands*/) {
  std::atomic_ref(runningCounters[counter]).fetch_add(std::popcount(lanes), std::memory_order_relaxed);
}

[[noreturn]] void failToWrite(const std::string& path) {
  fail(CL_OUT_OF_RESOURCES, "cannot write ", path, " for WEFT_COVERAGE: ", std::generic_category().message(errno));
}

// Gives each place a file that exists.
class Files {
 public:
  explicit Files(const ProgramContents& program) : program_(program) {}

  std::pair<std::string, uint32_t> of(const SourceFrame& frame) {
    const Unit& unit = program_.units.at(frame.unit);
    std::error_code missing;
    if (frame.file == kSourceName) {
      auto [known, isNew] = inFiles_.try_emplace(frame.unit);
      if (isNew) known->second = findInFiles(unit);
      if (const std::optional<FileLine> found = known->second.find(frame.line))
        return {sourceRoot() / found->path, found->line};
    } else {
      for (const fs::path& path : {fs::path(frame.file), sourceRoot() / frame.file})
        if (fs::is_regular_file(path, missing)) return {fs::canonical(path, missing), frame.line};
    }
    fs::path& copies = copies_[frame.unit];
    // Without the options, so that one source which is built in several ways is one file.
    if (copies.empty()) copies = copySources({unit.source, "", unit.headers}, settings().coverageFolder + "/sources");
    return {placeWithin(copies, frame.file), frame.line};
  }

 private:
  const ProgramContents& program_;
  std::map<uint32_t, SourceInFiles> inFiles_;
  std::map<uint32_t, fs::path> copies_;
};

void writeTable(const ProgramContents& program, const CoverageTable& table, const std::string& path) {
  Files files(program);
  Json lines = Json::array();
  for (const CoverageTable::Line& line : table.lines) {
    const auto [file, number] = files.of(table.frames[line.frame]);
    lines.push_back(Json::array({file, number, line.counter}));
  }
  Json branches = Json::array();
  for (const CoverageTable::Branch& branch : table.branches) {
    const auto [file, number] = files.of(table.frames[branch.frame]);
    branches.push_back(Json::array(
        {file, number, table.frames[branch.frame].column, branch.ordinal, branch.firstCounter, branch.ways}));
  }
  const Json whole{{"lines", std::move(lines)}, {"branches", std::move(branches)}};
  // Another process can only be writing the same bytes.
  if (const OwnFile file(path, O_WRONLY | O_CREAT);
      !file || !file.write(whole.dump(-1, ' ', false, Json::error_handler_t::replace)))
    failToWrite(path);
}

uint64_t* mapCounters(const std::string& path, size_t counters) {
  const size_t bytes = std::max<size_t>(counters, 1) * sizeof(uint64_t);
  const OwnFile file(path, O_RDWR | O_CREAT);
  if (file) errno = posix_fallocate(file.descriptor(), 0, static_cast<off_t>(bytes));
  if (!file || errno != 0) failToWrite(path);
  void* words = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
  if (words == MAP_FAILED) failToWrite(path);
  return static_cast<uint64_t*>(words);
}

class CountedLaunch final : public WrappedCommand {
 public:
  CountedLaunch(std::unique_ptr<Command> launch, uint64_t* counters)
      : WrappedCommand(std::move(launch)), counters_(counters) {}

  void run(size_t begin, size_t end, WorkerSlot& slot) override {
    runningCounters = counters_;
    WrappedCommand::run(begin, end, slot);
  }

 private:
  uint64_t* counters_;
};

class Counter final : public Observer {
 public:
  // So that a kernel which is never launched has its lines too.
  void programBuilt(const ProgramContents& program, Clock::time_point /*requested*/, bool /*wasCached*/) override {
    std::set<uint32_t> shards;
    for (const KernelInfo& kernel : program.compiled.kernels) {
      if (!shards.insert(kernel.shard).second) continue;
      const VariantRequest request{.bitcode = program.compiled.shards[kernel.shard],
                                   .kernel = kernel,
                                   .cpu = cpu::targetCpu(),
                                   .coverage = Coverage::List};
      const CoverageTable table = cpu::compileVariant(request).compiled.traits.coverage;
      writeTable(program, table, stemOf(program, table) + ".json");
    }
  }

  void adjustVariantRequest(VariantRequest& request, const ProgramContents& /*program*/) override {
    request.coverage = Coverage::Count;
  }

  void variantLoaded(const LoadedVariant& variant) override {
    const CoverageTable& table = variant.compiled.traits.coverage;
    const std::string stem = stemOf(variant.program, table);
    const std::lock_guard lock(mutex_.get());
    uint64_t*& counters = byStem_[stem];
    if (!counters) {
      writeTable(variant.program, table, stem + ".json");
      counters = mapCounters(stem + ".counts", table.counters);
    }
    byCode_[variant.image.get()] = counters;
  }

  const void* findSymbol(std::string_view name) const override {
    GangFunction* function = count;
    return name == kCountSymbol ? reinterpret_cast<const void*>(function) : nullptr;
  }

  void wrapLaunch(CommandSlot command, const LaunchDetails& launch) override {
    const std::lock_guard lock(mutex_.get());
    command = std::make_unique<CountedLaunch>(std::move(command), byCode_.at(launch.code));
  }

 private:
  static std::string stemOf(const ProgramContents& program, const CoverageTable& table) {
    return concat(settings().coverageFolder, '/', shortName(digestOf(archive(program.units, table))));
  }

  PerProcess<std::mutex> mutex_;
  std::map<std::string, uint64_t*> byStem_;
  std::map<const std::byte*, uint64_t*> byCode_;
};

}  // namespace

std::unique_ptr<Observer> makeCounterIfAsked() {
  return settings().coverageFolder.empty() ? nullptr : std::make_unique<Counter>();
}

}  // namespace weft::coverage
