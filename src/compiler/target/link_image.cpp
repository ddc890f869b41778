// ORC's linker, made to write into a string at made-up addresses.
#include "compiler/target/link_image.hpp"

#include "abi/kernel_abi.hpp"
#include "compiler/target/object_linker.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;
using namespace llvm::jitlink;
using orc::ExecutorAddr;

// Far from zero and from each other, or the linker would find shorter instructions that are right only there.
constexpr ExecutorAddr kImageStart{uint64_t{1} << 44};
constexpr ExecutorAddr kOutside{uint64_t{1} << 45};

class ImageMemory final : public JITLinkMemoryManager {
 public:
  explicit ImageMemory(CodeImage& image) : image_(image) {}

  void allocate(const JITLinkDylib* /*library*/, LinkGraph& graph, OnAllocatedFunction done) override {
    BasicLayout layout(graph);
    uint64_t end = 0;
    for (const bool writable : {false, true}) {
      for (auto& [group, segment] : layout.segments()) {
        if (((group.getMemProt() & orc::MemProt::Write) != orc::MemProt::None) != writable) continue;
        end = alignTo(end, segment.Alignment);
        segment.Addr = kImageStart + end;
        end += segment.ContentSize + segment.ZeroFillSize;
      }
      if (!writable) image_.executableBytes = end = alignTo(end, CodeImage::kPageBytes);
    }
    image_.bytes.resize(end);
    for (auto& [group, segment] : layout.segments()) segment.WorkingMem = &image_.bytes[segment.Addr - kImageStart];
    if (Error error = layout.apply()) return done(std::move(error));
    done(std::make_unique<Allocation>());
  }

  void deallocate(std::vector<FinalizedAlloc> /*allocations*/, OnDeallocatedFunction done) override {
    done(Error::success());
  }

 private:
  struct Allocation final : InFlightAlloc {
    void abandon(OnAbandonedFunction done) override { done(Error::success()); }
    void finalize(OnFinalizedFunction done) override { done(FinalizedAlloc(kImageStart)); }
  };

  CodeImage& image_;
};

class ImageLink final : public JITLinkContext {
 public:
  ImageLink(ImageMemory& memory, CodeImage& image, std::string& failure)
      : JITLinkContext(nullptr), memory_(memory), image_(image), failure_(failure) {}

  JITLinkMemoryManager& getMemoryManager() override { return memory_; }
  void notifyFailed(Error error) override { failure_ = toString(std::move(error)); }
  void notifyFinalized(JITLinkMemoryManager::FinalizedAlloc allocation) override { allocation.release(); }

  void lookup(const LookupMap& symbols, std::unique_ptr<JITLinkAsyncLookupContinuation> next) override {
    AsyncLookupResult found;
    for (const auto& [name, flags] : symbols) found[name] = {kOutside, JITSymbolFlags::Exported};
    next->run(std::move(found));
  }

  Error notifyResolved(LinkGraph& graph) override {
    const Symbol* entry = graph.findDefinedSymbolByName(graph.intern(kEntrySymbol));
    if (!entry) return createStringError("the code has no entry point");
    image_.entry = entry->getAddress() - kImageStart;
    for (const Section& section : graph.sections()) {
      if (section.getMemLifetime() == orc::MemLifetime::NoAlloc || section.empty()) continue;
      image_.sections.push_back({section.getName().str(), SectionRange(section).getStart() - kImageStart});
      for (const Block* block : section.blocks()) addPointers(*block);
    }
    return Error::success();
  }

 private:
  void addPointers(const Block& block) {
    for (const Edge& edge : block.edges()) {
      if (edge.getKind() != kObjectLinker.pointerEdge) continue;
      const Symbol& target = edge.getTarget();
      CodeImage::Pointer pointer{block.getFixupAddress(edge) - kImageStart, "", edge.getAddend()};
      if (target.isExternal())
        pointer.symbol = *target.getName();
      else
        pointer.addend += target.getAddress() - kImageStart;
      image_.pointers.push_back(std::move(pointer));
    }
  }

  ImageMemory& memory_;
  CodeImage& image_;
  std::string& failure_;
};

}  // namespace

Expected<CodeImage> linkImage(StringRef object) {
  // Held here, as the linker drops the graph before it drops the names that it looked up.
  const auto names = std::make_shared<orc::SymbolStringPool>();
  auto graph = kObjectLinker.readGraph(MemoryBufferRef(object, "kernel"), names);
  if (!graph) return graph.takeError();
  CodeImage image;
  ImageMemory memory(image);
  std::string failure;
  // Each step of the link calls the next at once, so all is done when this returns.
  kObjectLinker.link(std::move(*graph), std::make_unique<ImageLink>(memory, image, failure));
  if (!failure.empty()) return createStringError(failure);
  return image;
}

}  // namespace weft::compiler
