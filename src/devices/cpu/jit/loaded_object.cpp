// ORC's linker without its sessions and libraries: each object stands alone and has one symbol of interest.
#include "devices/cpu/jit/loaded_object.hpp"

#include <llvm/ExecutionEngine/JITLink/ELF_x86_64.h>
#include <llvm/Support/Process.h>

#include "core/settings.hpp"
#include "devices/cpu/debug/gdb_registration.hpp"
#include "devices/cpu/jit/host_symbols.hpp"

namespace weft::cpu {
namespace {

namespace jitlink = llvm::jitlink;

struct LinkedObject final : LoadedObject {
  ~LinkedObject() override {
    if (allocation) llvm::consumeError(memory.deallocate(std::move(allocation)));
  }
  KernelEntry entry() const override { return entryAddress.toPtr<KernelEntry>(); }

  jitlink::InProcessMemoryManager memory{llvm::sys::Process::getPageSizeEstimate()};
  jitlink::JITLinkMemoryManager::FinalizedAlloc allocation;
  llvm::orc::ExecutorAddr entryAddress;
  std::map<std::string, uint64_t> sectionAddresses;  // only for a debugger
};

class LinkContext final : public jitlink::JITLinkContext {
 public:
  LinkContext(LinkedObject& object, std::string& failure)
      : JITLinkContext(nullptr), object_(object), failure_(failure) {}

  jitlink::JITLinkMemoryManager& getMemoryManager() override { return object_.memory; }
  void notifyFailed(llvm::Error error) override { failure_ = llvm::toString(std::move(error)); }

  void lookup(const LookupMap& symbols, std::unique_ptr<jitlink::JITLinkAsyncLookupContinuation> next) override {
    jitlink::AsyncLookupResult found;
    for (const auto& [name, flags] : symbols) {
      const void* address = findHostSymbol(*name);
      if (!address)
        return next->run(llvm::createStringError("the code needs '" + *name + "', which kernels cannot use"));
      found[name] = {llvm::orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
    }
    next->run(std::move(found));
  }

  llvm::Error notifyResolved(jitlink::LinkGraph& graph) override {
    const jitlink::Symbol* entry = graph.findDefinedSymbolByName(graph.intern(kEntrySymbol));
    if (!entry) return llvm::createStringError("the code has no entry point");
    object_.entryAddress = entry->getAddress();
    if (settings().debugging())
      for (const jitlink::Section& section : graph.sections())
        object_.sectionAddresses[section.getName().str()] = jitlink::SectionRange(section).getStart().getValue();
    return llvm::Error::success();
  }

  void notifyFinalized(jitlink::JITLinkMemoryManager::FinalizedAlloc allocation) override {
    object_.allocation = std::move(allocation);
  }

 private:
  LinkedObject& object_;
  std::string& failure_;
};

}  // namespace

llvm::Expected<std::unique_ptr<LoadedObject>> LoadedObject::load(std::string_view object) {
  // Held here, as the linker drops the graph before it drops the names that it looked up.
  const auto names = std::make_shared<llvm::orc::SymbolStringPool>();
  auto graph = jitlink::createLinkGraphFromELFObject_x86_64(llvm::MemoryBufferRef(object, "kernel"), names);
  if (!graph) return graph.takeError();
  auto linked = std::make_unique<LinkedObject>();
  std::string failure;
  // Every step of an in-process link calls the next at once, so all is done when this returns.
  jitlink::link_ELF_x86_64(std::move(*graph), std::make_unique<LinkContext>(*linked, failure));
  if (!linked->allocation) return llvm::createStringError(failure);
  if (settings().debugging()) {
    registerWithGdb(std::string(object), linked->sectionAddresses);
    linked->allocation.release();
  }
  return linked;
}

}  // namespace weft::cpu
