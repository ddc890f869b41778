#include "tools/supervise/launch_facts.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace weft::supervise {

LaunchFacts::LaunchFacts(const LaunchDetails& launch)
    : program(launch.program),
      kernel(launch.kernel),
      traits(launch.traits),
      key(launch.key),
      range{launch.range.dimensions, launch.range.globalSize, launch.range.globalOffset, launch.localSize},
      code(launch.code),
      variables(launch.variables),
      memory(launch.arguments.memory.begin(), launch.arguments.memory.end()),
      localSizes(launch.arguments.localSizes.begin(), launch.arguments.localSizes.end()),
      blockChunks(launch.arguments.block.size()),
      reachesSystemMemory(launch.arguments.svm.reachesSystemMemory) {}

std::optional<uint32_t> LaunchFacts::frameAt(uintptr_t instruction) const {
  const std::vector<LineTable::Row>& rows = traits.lines.rows;
  const uintptr_t offset = instruction - reinterpret_cast<uintptr_t>(code);
  if (offset >= traits.lines.codeBytes) return std::nullopt;
  const auto next = std::ranges::upper_bound(rows, offset, {}, &LineTable::Row::offset);
  return next == rows.begin() ? 0 : std::prev(next)->frame;
}

Gang LaunchFacts::gangIn(const WorkContext& context) const {
  Size3 extent;
  for (size_t d = 0; d < 3; ++d) extent[d] = context.end[d] - context.begin[d];
  Size3 first{(*context.gang)[0], (*context.gang)[1], (*context.gang)[2]};
  Size3 last = first;
  const size_t along = key.lanes.dimension;
  if (key.flatGroups) {
    const auto unravel = [&](size_t id) {
      return Size3{id % extent[0], id / extent[0] % extent[1], id / extent[0] / extent[1]};
    };
    last = unravel(std::min<size_t>(first[0] + traits.width, extent[0] * extent[1] * extent[2]) - 1);
    first = unravel(first[0]);
  } else if (key.lanes.acrossGroups) {
    const size_t groups =
        std::min<size_t>(key.busyLanes != 0 ? std::min<uint32_t>(key.busyLanes, traits.width) : traits.width,
                         context.groupCount[along] - context.groupId[along]);
    last[along] += (groups - 1) * context.localSize[along];
  } else {
    last[along] =
        (traits.refillsLanes ? extent[along] : std::min<size_t>(first[along] + traits.width, extent[along])) - 1;
  }
  for (Size3* id : {&first, &last})
    for (size_t d = 0; d < 3; ++d) (*id)[d] += context.begin[d] + context.globalOffset[d];
  return {first, last};
}

KernelArguments LaunchFacts::arguments(const std::byte* block) const {
  return {.block = {reinterpret_cast<const ArgumentChunk*>(block), blockChunks},
          .memory = memory,
          .localSizes = localSizes,
          .svm = {.reachesSystemMemory = reachesSystemMemory}};
}

std::string describe(const Gang& gang, std::string_view several) {
  return gang.first == gang.last ? concat("work-item ", gang.first)
                                 : concat(several, ' ', gang.first, " to ", gang.last);
}

}  // namespace weft::supervise
