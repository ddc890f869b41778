#include "compiler/spirv/khronos_tools.hpp"

#include <llvm/ADT/STLExtras.h>

#include <spirv-tools/libspirv.hpp>

#include "compiler/spirv/annotations.hpp"

namespace weft::compiler::spirv {
namespace {

using Words = std::vector<uint32_t>;

// OpenCL's own environments refuse every extension, and know no version after SPIR-V 1.2.
constexpr spv_target_env kEnvironment = SPV_ENV_UNIVERSAL_1_6;

// Compilers break these rules, and other runtimes take their modules. The reader checks all that it relies on.
constexpr llvm::StringLiteral kToleratedComplaints[] = {
    "requires one of these capabilities",
    "requires the Float16 or Float16Buffer capability",
    "requires SPIR-V version",
    "but is not listed as an interface",
    "Duplicate non-aggregate type declarations",
    "OpPhi's number of incoming blocks",
    "OpPhi references incoming basic block",
    "to index into a structure must be an OpConstant",
    "Expected operand to be vector bool",
    "Invalid instruction OpConstantNull",
    "Illegal number of components",
    "expected operand P data type",
    "Expected input to have different bit width",
    "Expected Result Type to have 4 components",
    "Expected Result Type to be int or float vector type",
    "No OpEntryPoint instruction was found",
    // OpenCL allows this one, for mipmaps.
    "Image Operand Lod can only be used",
};

// Numbers from here on are those of extensions.
constexpr uint32_t kFirstExtensionNumber = 4096;

bool isIntelHint(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::OpCapability: return instruction.word(0) >= kFirstExtensionNumber;
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId:
    case Op::OpDecorate:
    case Op::OpDecorateId:
    case Op::OpDecorateString:
    case Op::OpMemberDecorate: return true;
    default: return false;
  }
}

// The validator's time grows with the square of a function's blocks.
bool hasLongFunction(const SpirvModule& module) {
  constexpr size_t kMaxValidatedBlocks = 2000;
  size_t blocks = 0;
  for (size_t index = 0; index < module.size() && blocks <= kMaxValidatedBlocks; ++index) {
    const Op op = Instruction::of(module, index).op;
    blocks = op == Op::OpFunction ? 0 : blocks + (op == Op::OpLabel);
  }
  return blocks > kMaxValidatedBlocks;
}

void append(Words& words, const Instruction& instruction) {
  const Op op = instruction.op == kOpArithmeticFence ? Op::OpCopyObject : instruction.op;
  words.push_back((instruction.size() + 1) << spv::WordCountShift | static_cast<uint32_t>(op));
  llvm::append_range(words, instruction.words);
}

// SPIRV-Tools refuses the debug information that compilers write, and cannot parse some of Intel's hints.
Words withoutExtras(const SpirvModule& module, const Annotations& annotations, llvm::ArrayRef<Op> alsoWithout = {}) {
  Words words(module.header().begin(), module.header().end());
  for (size_t index = 0; index < module.size(); ++index) {
    const Instruction instruction = Instruction::of(module, index);
    const bool importsExtras =
        instruction.op == Op::OpExtInstImport && annotations.setOf(instruction.word(0)) != InstructionSet::OpenCl;
    if (!importsExtras && !llvm::is_contained(alsoWithout, instruction.op) &&
        !annotations.isDebugInformation(instruction) && !(annotations.usesIntelDialect && isIntelHint(instruction)))
      append(words, instruction);
  }
  return words;
}

std::string disassemble(const Words& words, uint32_t options) {
  std::string text;
  spvtools::SpirvTools(kEnvironment).Disassemble(words, &text, options | SPV_BINARY_TO_TEXT_OPTION_NO_HEADER);
  return text;
}

}  // namespace

void validate(const SpirvModule& module, const Annotations& annotations) {
  if (annotations.usesIntelDialect || hasLongFunction(module)) return;
  std::string complaint;
  spvtools::SpirvTools tools(kEnvironment);
  tools.SetMessageConsumer([&](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
    if (level <= SPV_MSG_ERROR && complaint.empty()) complaint = message;
  });
  // Kernels need no structured control flow, and LLVM's translator describes it wrongly.
  if (tools.Validate(withoutExtras(module, annotations, {Op::OpLoopMerge, Op::OpSelectionMerge}))) return;
  const llvm::StringRef text = llvm::StringRef(complaint).rtrim();
  if (llvm::none_of(kToleratedComplaints, [&](llvm::StringRef tolerated) { return text.contains(tolerated); }))
    refuse("the SPIR-V module is invalid: " + text);
}

std::string listFunctions(const SpirvModule& module, const Annotations& annotations) {
  const std::string text = disassemble(withoutExtras(module, annotations), SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES);
  const size_t first = text.find(" = OpFunction ");
  return first == std::string::npos ? "" : text.substr(text.rfind('\n', first) + 1);
}

std::string nameOf(Op op) {
  const std::string name = spvOpcodeString(static_cast<uint32_t>(op));
  return name == "unknown" ? "opcode " + std::to_string(static_cast<uint32_t>(op)) : "Op" + name;
}

std::string lastOperandOf(const Instruction& instruction) {
  Words words{spv::MagicNumber, spv::Version, 0, UINT32_MAX, 0};
  append(words, instruction);
  const std::string text = disassemble(words, 0);
  return text.empty() ? std::to_string(instruction.words.back())
                      : llvm::StringRef(text).rtrim().rsplit(' ').second.str();
}

}  // namespace weft::compiler::spirv
