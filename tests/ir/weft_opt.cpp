// weft-opt PASS FILE.ll: runs one of Weft's passes on each function of a module, verifies it and prints it.
// Passes see 4 lanes, groups of 8 along x, and AVX2 unless PASS says otherwise.
#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <functional>
#include <map>

#include "devices/cpu/check/passes/instrument.hpp"
#include "devices/cpu/passes/entry_function.hpp"
#include "devices/cpu/passes/guard_division.hpp"
#include "devices/cpu/passes/inline_calls.hpp"
#include "devices/cpu/passes/lower_printf.hpp"
#include "devices/cpu/passes/opaque_handles.hpp"
#include "devices/cpu/passes/pass_runner.hpp"
#include "devices/cpu/passes/place_memory.hpp"
#include "devices/cpu/passes/stream_stores.hpp"
#include "devices/cpu/passes/unroll_loops.hpp"
#include "devices/cpu/passes/work_item_functions.hpp"
#include "devices/cpu/passes/work_item_loops.hpp"
#include "devices/cpu/vectorizer/barrier_loops.hpp"
#include "devices/cpu/vectorizer/linearize.hpp"
#include "devices/cpu/vectorizer/merge_accesses.hpp"
#include "devices/cpu/vectorizer/private_layout.hpp"
#include "devices/cpu/vectorizer/promote_masks.hpp"
#include "devices/cpu/vectorizer/row_loops.hpp"
#include "devices/cpu/vectorizer/widen.hpp"

namespace weft::cpu {
namespace {

using namespace llvm;
using Pass = std::function<void(Module&)>;

constexpr VectorTarget kAvx2{.width = 4, .hasMaskedMoves = true, .hasPermutes = true};
constexpr VectorTarget kAvx512{.width = 4, .hasMaskRegisters = true, .hasMaskedMoves = true, .hasFastGathers = true};

// Internal functions are the helpers of a test, not its subjects.
Pass onFunctions(const std::function<void(Function&)>& pass) {
  return [pass](Module& module) {
    SmallVector<Function*> subjects;
    for (Function& function : module)
      if (!function.isDeclaration() && function.hasExternalLinkage()) subjects.push_back(&function);
    for (Function* function : subjects) pass(*function);
  };
}

// Instruments the kernel `k`, whose parameters take 8 bytes each. One in constant memory stands for an image.
Pass checking(std::initializer_list<check::Fault> kinds, uint8_t width = 1) {
  return [key = VariantKey{.width = width, .checks = check::FaultSet::of(kinds)}](Module& module) {
    Function& kernel = *module.getFunction("k");
    KernelInfo info;
    for (const Argument& parameter : kernel.args()) {
      const auto* pointer = dyn_cast<PointerType>(parameter.getType());
      const ArgKind kind = !pointer                          ? ArgKind::Value
                           : pointer->getAddressSpace() == 2 ? ArgKind::Image
                                                             : ArgKind::Buffer;
      info.args.push_back({kind, info.argumentBytes, 8});
      info.argumentBytes += 8;
    }
    ExitOnError()(instrument(createEntry(kernel, info), info, key, BoundFacts()));
  };
}

std::map<std::string, Pass> passesFor(TargetMachine& target) {
  static const VariantKey key{.width = 4,
                              .groupBoxes = true,
                              .fullVectors = true,
                              .zeroOffset = true,
                              .smallIds = true,
                              .localSize = {8, 1, 1}};
  const ExitOnError orExit;
  return {
      {"entry-function",
       [&target](Module& module) {
         KernelInfo info{.args = {{ArgKind::Buffer, 0, 8}, {ArgKind::Local, 8, 8}, {ArgKind::Value, 16, 12}},
                         .argumentBytes = 28};
         isolateEntry(createEntry(*module.getFunction("k"), info), target);
       }},
      {"check-bounds", checking({check::Fault::OutOfBounds, check::Fault::Misaligned}, 4)},
      {"check-provenance", checking({check::Fault::OutOfBounds})},
      {"check-division", checking({check::Fault::IntegerDivision})},
      {"check-images", checking({check::Fault::ImageBounds, check::Fault::ImageType})},
      {"check-unset", checking({check::Fault::Uninitialized})},
      {"check-races", checking({check::Fault::DataRace})},
      {"opaque-handles", lowerOpaqueHandles},
      {"lower-printf", lowerPrintf},
      {"guard-division", onFunctions(guardDivision)},
      {"inline-calls",
       onFunctions([=](Function& f) { orExit(inlineCalls(f, {.wordAtSlot = {{16, 5}}, .hasFma = true})); })},
      {"work-item-functions", onFunctions([](Function& f) { lowerWorkItemFunctions(f, key); })},
      {"unroll-loops", onFunctions([&target](Function& f) { unrollLoops(f, PassRunner(target, true).analyses()); })},
      {"barrier-loops", onFunctions(nestLoopsByBarriers)},
      {"private-layout", onFunctions([](Function& f) { layOutPrivateMemory(f, kAvx2.width); })},
      {"merge-accesses",
       onFunctions([&target](Function& f) { mergeAccesses(f, PassRunner(target, true).aliasing(f), kAvx2); })},
      {"row-loops",
       onFunctions([&target](Function& f) { prepareRowLoops(f, PassRunner(target, true).analyses(), kAvx2); })},
      {"widen-window", onFunctions([=](Function& f) { orExit(widen(f, {.slack = true, .hasPermutes = true})); })},
      {"stream-stores", onFunctions([&target](Function& f) {
         if (streamStores(f, PassRunner(target, true).aliasing(f))) fenceStreams(f);
       })},
      {"linearize", onFunctions([](Function& f) { linearize(f, kAvx2); })},
      {"widen", onFunctions([=](Function& f) { orExit(widen(f, kAvx2)); })},
      {"widen-avx512", onFunctions([=](Function& f) { orExit(widen(f, kAvx512)); })},
      {"work-item-loops", onFunctions([](Function& f) { addWorkItemLoops(f, key); })},
      {"place-memory", onFunctions([=](Function& f) {
         lowerLocalAtomics(f);
         orExit(placeLocalVariables(f, 1024).takeError());
         forgetVectorAlignment(f);
       })},
      {"promote-masks", onFunctions(promoteMasks)},
  };
}

int run(const char* passName, const char* path) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  const Triple triple("x86_64-unknown-linux-gnu");
  std::string problem;
  const std::unique_ptr<TargetMachine> target(
      TargetRegistry::lookupTarget(triple, problem)->createTargetMachine(triple, "x86-64-v3", "", {}, Reloc::PIC_));
  const std::map<std::string, Pass> passes = passesFor(*target);
  if (!passes.contains(passName)) {
    errs() << "no pass " << passName << "; there are " << join(make_first_range(passes), ", ") << '\n';
    return 2;
  }
  LLVMContext context;
  SMDiagnostic diagnostic;
  const std::unique_ptr<Module> module = parseIRFile(path, diagnostic, context);
  if (!module) {
    diagnostic.print("weft-opt", errs());
    return 1;
  }
  module->setDataLayout(target->createDataLayout());
  if (verifyModule(*module, &errs())) return 1;
  passes.at(passName)(*module);
  outs() << *module;
  return verifyModule(*module, &errs()) ? 1 : 0;
}

}  // namespace
}  // namespace weft::cpu

int main(int count, char** arguments) {
  if (count == 3) return weft::cpu::run(arguments[1], arguments[2]);
  llvm::errs() << "usage: weft-opt PASS FILE.ll\n";
  return 2;
}
