#include "tools/supervise/stray_access.hpp"

#include "devices/cpu/client/compile.hpp"
#include "devices/cpu/client/requests.hpp"
#include "devices/cpu/jit/loaded_code.hpp"
#include "support/own_stack.hpp"
#include "tools/check/checked_launch.hpp"
#include "tools/check/explain.hpp"
#include "tools/check/watcher.hpp"

namespace weft::supervise {
namespace {

constexpr size_t kSpareBytes = 1 << 20;
constexpr int kGreatestMerit = 3;
constexpr uint64_t kMaxIncidents = 1 << 22;
constexpr check::FaultSet kBounds = check::FaultSet::of({check::Fault::OutOfBounds});

CompiledVariant compileWithBounds(const LaunchFacts& launch) {
  VariantRequest request = cpu::makeVariantRequest(launch.program, launch.kernel, launch.key);
  request.checks = kBounds;
  request.preset = Preset::Scalar;
  request.locates = request.findsScatteredLines = request.countsCosts = false;
  request.coverage = Coverage::None;
  return cpu::compileVariant(request).compiled;
}

// Each group of a box whose lanes lie across groups is a box of its own to scalar code.
void runAgain(const LaunchFacts& launch, const WorkerSlot& slot, const CompiledVariant& compiled,
              check::Watcher& watcher) {
  const std::shared_ptr<const std::byte> image = cpu::loadCode(compiled.image, launch.variables);
  const auto entry = reinterpret_cast<KernelEntry>(const_cast<std::byte*>(image.get()) + compiled.image.entry);
  const KernelArguments arguments = launch.arguments(slot.arguments);
  std::vector<ArgumentChunk> block(arguments.block.begin(), arguments.block.end());
  check::appendArgumentSizes(block, launch.kernel, arguments);

  WorkContext context = *slot.context;
  const WorkContext::Triple& size = context.localSize;
  const size_t scratchBytes =
      compiled.traits.scratchBytesPerGang * (compiled.traits.hasBarriers ? size[0] * size[1] * size[2] : 1);
  const check::ZeroedMemory scratch(scratchBytes + 2 * kSpareBytes);
  context.scratch = scratch.data() + kSpareBytes;
  context.scratchEnd = context.scratch + scratchBytes;
  const size_t stackBytes = compiled.traits.stackBytes + kSpareBytes;
  const check::ZeroedMemory stack(stackBytes);
  context.stack = stack.data();
  context.stackEnd = stack.data() + stackBytes;

  const size_t along = launch.key.lanes.dimension;
  const Gang gang = launch.gangIn(context);
  const size_t groups = launch.key.lanes.acrossGroups ? (gang.last[along] - gang.first[along]) / size[along] + 1 : 1;
  for (size_t lane = 0; lane < groups; ++lane) {
    const WorkContext::Triple& id = context.groupId;
    watcher.beginPiece(id[0] + context.groupCount[0] * (id[1] + context.groupCount[1] * id[2]), false);
    callOnStack({stack.data(), stackBytes}, [&] { entry(block.data()->bytes, &context); });
    ++context.groupId[along];
    context.begin[along] += size[along];
    context.end[along] += size[along];
  }
}

}  // namespace

void findStrayAccess(const LaunchFacts& launch, const WorkerSlot& slot, const SourceFrame& crash,
                     const std::function<void(std::optional<Note>)>& conclude) {
  const CompiledVariant compiled = compileWithBounds(launch);
  const CheckTables& tables = compiled.traits.checkTables;
  check::LaunchState state({launch.program, launch.kernel, tables}, launch.range, launch.arguments(slot.arguments),
                           kBounds);
  const auto isAtCrash = [&](const check::Incident& incident) {
    const SourceFrame& frame = tables.frames[tables.sites[incident.actor.site].frame];
    return frame.line == crash.line && frame.file == crash.file;
  };
  // One in the vector that crashed is the best, as others may have strayed less far.
  const Gang gang = launch.gangIn(*slot.context);
  const auto merit = [&](const check::Incident& incident) {
    const Size3 id = state.items.globalId(incident.actor.item);
    const auto isBetween = [&](size_t d) {
      return launch.key.flatGroups || (id[d] >= gang.first[d] && id[d] <= gang.last[d]);
    };
    return 2 * int{isAtCrash(incident)} + int{isBetween(0) && isBetween(1) && isBetween(2)};
  };
  std::optional<check::Incident> best;
  const auto describeBest = [&]() -> std::optional<Note> {
    if (!best) return std::nullopt;
    const check::Finding finding = check::explain(*best, state);
    return Note{concat("work-item ", state.items.globalId(best->actor.item), ' ', finding.message),
                finding.places.front()};
  };
  uint64_t incidents = 0;
  state.intercept = [&](const check::Incident& incident) {
    if (!best || merit(incident) > merit(*best)) best = incident;
    if (merit(*best) == kGreatestMerit || ++incidents == kMaxIncidents) conclude(describeBest());
  };
  state.prepare();
  check::Watcher watcher(state);
  check::Watcher::current = &watcher;
  runAgain(launch, slot, compiled, watcher);
  check::Watcher::current = nullptr;
  conclude(describeBest());
}

}  // namespace weft::supervise
