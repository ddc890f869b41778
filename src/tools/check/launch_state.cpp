#include "tools/check/launch_state.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "abi/address_spaces.hpp"
#include "abi/check_svm.hpp"
#include "core/settings.hpp"
#include "tools/check/watched_commands.hpp"

namespace weft::check {
namespace {

constexpr unsigned kMaxTickBits = 10;

Size3 unravel(uint64_t index, const Size3& size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

// OpenCL C 1.2 has no flag for images, and its flag for global memory covers those that it has.
uint32_t fencesOfImage(const ArgInfo& arg) {
  return arg.accessQualifier == CL_KERNEL_ARG_ACCESS_READ_WRITE ? kImageFence : kImageFence | kGlobalFence;
}

void bindMemory(LaunchObject& object, const Memory* memory) {
  object.memory = memory;
  object.storage = storageOf(memory);
  if (object.storage) object.storageOffset = object.storage->offsetOf(memory->data());
}

}  // namespace

ArgumentBounds boundsOfArgument(const KernelInfo& kernel, const KernelArguments& arguments, size_t index) {
  const Memory* memory = arguments.memory[index];
  if (kernel.args[index].kind != ArgKind::Buffer) return {memory ? memory->size() : arguments.localSizes[index]};
  const std::byte* pointer = arguments.pointer(kernel.args[index]);
  if (memory) return {memory->size(), static_cast<uint64_t>(pointer - memory->data())};
  return pointer ? ArgumentBounds{kAddressSpaceBytes, reinterpret_cast<uintptr_t>(pointer) - kNullPageBytes}
                 : ArgumentBounds{};
}

WorkItems::WorkItems(const NDRange& range, bool sharesWithinGroup)
    : globalSize_(range.globalSize),
      localSize_(sharesWithinGroup ? range.localSize : Size3{1, 1, 1}),
      offset_(range.globalOffset),
      localBits_(std::bit_width(largestGroup() - 1)) {
  for (size_t d = 0; d < 3; ++d) groupCount_[d] = (range.globalSize[d] + localSize_[d] - 1) / localSize_[d];
}

Size3 WorkItems::extentOf(const Size3& group) const {
  Size3 extent;
  for (size_t d = 0; d < 3; ++d) extent[d] = std::min(localSize_[d], globalSize_[d] - group[d] * localSize_[d]);
  return extent;
}

uint64_t WorkItems::groupSize(uint64_t item) const {
  const Size3 extent = extentOf(unravel(item >> localBits_, groupCount_));
  return extent[0] * extent[1] * extent[2];
}

unsigned WorkItems::bits() const {
  return std::bit_width(groupCount_[0] * groupCount_[1] * groupCount_[2]) + localBits_;
}

Size3 WorkItems::globalId(uint64_t item) const {
  const Size3 group = unravel(item >> localBits_, groupCount_);
  Size3 id = unravel(item & ((uint64_t{1} << localBits_) - 1), extentOf(group));
  for (size_t d = 0; d < 3; ++d) id[d] += offset_[d] + group[d] * localSize_[d];
  return id;
}

LaunchState::LaunchState(const CheckedCode& code, const NDRange& range, const KernelArguments& arguments)
    : svm(code.tables, arguments.svm),
      code{code.program, code.kernel, svm.tables()},
      kinds(settings().check.kinds),
      items(range, code.kernel.sharesWithinGroup) {
  if (kinds.has(Fault::DataRace)) {
    const unsigned siteBits = std::bit_width(code.tables.sites.size());
    if (siteBits + items.bits() > RecordLayout::kMaxIdentityBits)
      fail(CL_OUT_OF_RESOURCES, "the range ", range.globalSize, " is too large to check kernel ", code.kernel.name,
           " for data races; use a smaller one, or leave data-race out of WEFT_CHECK");
    const unsigned spareBits = RecordLayout::kMaxIdentityBits - siteBits - items.bits();
    if (code.tables.ordersAccesses) releases = std::make_unique<Releases>(items.bits(), items.localBits());
    records = {siteBits, releases ? std::min(spareBits / 2, kMaxTickBits) : 0, items.bits(), items.localBits()};
  }
  for (const CheckObject& object : svm.tables().objects)
    objects.push_back({object.bytes, object.space == kLocalSpace ? kLocalFence : kGlobalFence});
  for (size_t index = 0; index < arguments.memory.size(); ++index) {
    LaunchObject& object = objects[objectOfArgument(index)];
    if (code.kernel.args[index].kind == ArgKind::Image) object.fences = fencesOfImage(code.kernel.args[index]);
    object.bytes = boundsOfArgument(code.kernel, arguments, index).bytes;
    bindMemory(object, arguments.memory[index]);
  }
  for (size_t index = 0; index < svm.allocations().size(); ++index)
    bindMemory(objects[svm.objectOf(index)], svm.allocations()[index].get());
}

void LaunchState::prepare() {
  keepsRuns = commandsMayRace();
  for (LaunchObject& object : objects)
    if (object.storage) object.mappings = object.storage->mappings();
  if (!kinds.has(Fault::DataRace)) return;
  allocateRaceCells();
  for (size_t index = objectOfArgument(code.kernel.args.size()); index < objects.size(); ++index)
    if (const CheckObject& variable = code.tables.objects[index];
        !objects[index].memory && variable.space == kGlobalSpace && variable.mayBeWritten)
      objects[index].cells = cells_.emplace_back(RaceCell::bytesFor(variable.bytes)).data<RaceCell>();
}

// Arguments that overlap share their cells.
void LaunchState::allocateRaceCells() {
  std::vector<uint32_t> order;
  for (uint32_t object = 0; object < objects.size(); ++object)
    if (objects[object].memory) order.push_back(object);
  const auto startOf = [&](uint32_t object) { return reinterpret_cast<uintptr_t>(objects[object].memory->data()); };
  std::ranges::sort(order, {}, startOf);

  for (auto first = order.begin(), last = first; first != order.end(); first = last) {
    const uintptr_t start = startOf(*first);
    uintptr_t end = start + 1;
    bool isWritten = false;
    for (; last != order.end() && startOf(*last) < end; ++last) {
      end = std::max(end, startOf(*last) + objects[*last].bytes);
      isWritten |= code.tables.objects[*last].mayBeWritten;
    }
    if (!isWritten) continue;
    auto* cells = cells_.emplace_back(RaceCell::bytesFor(end - start)).data<RaceCell>();
    for (const uint32_t object : std::span(first, last)) {
      objects[object].cells = cells;
      objects[object].cellOffset = startOf(object) - start;
    }
  }
}

}  // namespace weft::check
