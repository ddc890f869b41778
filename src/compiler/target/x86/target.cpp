#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/target/hide_from_selection.hpp"
#include "compiler/target/target.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// These have AVX-512, and still scalar loads beat their gathers. Zen 4 runs a gather from microcode, and so do the
// Intel CPUs once they are patched against Gather Data Sampling.
constexpr StringLiteral kSlowAtGathers[] = {"znver4",         "skylake-avx512", "cascadelake", "cooperlake",
                                            "icelake-client", "icelake-server", "tigerlake",   "rocketlake"};

bool has(const TargetMachine& machine, StringRef features) {
  return machine.getMCSubtargetInfo()->checkFeatures(features);
}

}  // namespace

Triple registerBackEnd() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  return Triple("x86_64-unknown-linux-gnu");
}

void describeCpu(const TargetMachine& machine, VectorTarget& target) {
  target.hasMaskRegisters = has(machine, "+avx512bw,+avx512vl");
  target.registers = target.hasMaskRegisters ? 32 : 16;
  target.registerWords = target.hasMaskRegisters ? 16 : has(machine, "+avx") ? 8 : 4;
  target.hasMaskedMoves = has(machine, "+avx");
  target.hasFastGathers = has(machine, "+avx512vl") && !is_contained(kSlowAtGathers, machine.getTargetCPU());
  target.leastPermutedWords = has(machine, "+avx2") ? 8 : 0;
  target.mostPermutedWords = target.hasMaskRegisters ? 16 : target.leastPermutedWords;
  target.maxAddressScale = 8;
}

bool hasFusedMultiplyAdd(const TargetMachine& machine) { return has(machine, "+fma"); }

HalfSupport halfSupportOf(const TargetMachine& machine) {
  if (has(machine, "+avx512fp16")) return HalfSupport::Arithmetic;
  return has(machine, "+f16c") ? HalfSupport::Conversions : HalfSupport::None;
}

void setTargetAttributes(Function& function, const TargetMachine& machine) {
  function.addFnAttr("target-cpu", machine.getTargetCPU());
  function.addFnAttr("min-legal-vector-width", "512");  // or some CPUs split each 512-bit vector in two
}

// A vector travels in a register only if it fills one, or is of words and would fit.
bool followsHostConvention(const Type& type) {
  const uint64_t bits = type.getPrimitiveSizeInBits();
  return !type.isVectorTy() || bits == 128 || (type.getScalarSizeInBits() == 32 && bits < 128);
}

Value* permuteWords(IRBuilderBase& builder, Value* words, Value* indices) {
  const bool isShort = cast<FixedVectorType>(words->getType())->getNumElements() == 8;
  return builder.CreateIntrinsic(isShort ? Intrinsic::x86_avx2_permd : Intrinsic::x86_avx512_permvar_si_512,
                                 {words, indices});
}

void fenceStreamingStores(IRBuilderBase& builder) { builder.CreateIntrinsic(Intrinsic::x86_sse_sfence, {}); }

// Every load acquires already, and every store releases.
void orderVolatileAccesses(Function& /*function*/) {}

bool needsAlignedAtomics() { return false; }

// Before AVX-512, a rotation by whole bytes is one byte shuffle. If its operand is a `xor`, LLVM moves the shuffle to
// both operands of that, and so doubles it.
void shieldOperands(IRBuilderBase& builder, const Instruction& scalar, MutableArrayRef<Value*> operands,
                    const VectorTarget& target) {
  using namespace PatternMatch;
  Value* word = nullptr;
  uint64_t bits = 0;
  if (target.hasMaskRegisters || !(scalar.getType()->isIntegerTy(32) || scalar.getType()->isIntegerTy(64)) ||
      !match(&scalar, m_FShl(m_Value(word), m_Deferred(word), m_ConstantInt(bits))) || bits % 8 != 0 ||
      !match(word, m_Xor(m_Value(), m_Value())))
    return;
  operands[0] = operands[1] = hideFromSelection(builder, operands[0]);
}

}  // namespace weft::compiler
