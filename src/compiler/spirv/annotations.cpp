#include "compiler/spirv/annotations.hpp"

#include <llvm/ADT/STLExtras.h>

#include "abi/spirv_offers.hpp"
#include "compiler/spirv/khronos_tools.hpp"

namespace weft::compiler::spirv {
namespace {

using spv::Decoration;

// DPC++ declares these whatever the device reports. But for the integers of any width, they allow only hints.
constexpr uint32_t kIntelCapabilities[] = {
    5824,  // FPGAMemoryAttributesINTEL
    5837,  // FPFastMathModeINTEL
    5844,  // ArbitraryPrecisionIntegersINTEL
    5886,  // UnstructuredLoopControlsINTEL
    5888,  // FPGALoopControlsINTEL
    5892,  // KernelAttributesINTEL
    5897,  // FPGAKernelAttributesINTEL
    5898,  // FPGAMemoryAccessesINTEL
    5910,  // MemoryAccessAliasingINTEL
    5920,  // FPGABufferLocationINTEL
    5935,  // USMStorageClassesINTEL
    5939,  // RuntimeAlignedAttributeINTEL
    6029,  // FloatControls2
    6094,  // OptNoneINTEL
    6114,  // DebugInfoModuleINTEL
    6144,  // FPArithmeticFenceINTEL
    6146,  // GlobalVariableDecorationsINTEL, which Khronos has not published
    6169,  // FPMaxErrorINTEL
    6174,  // FPGAArgumentInterfacesINTEL
    6187,  // GlobalVariableHostAccessINTEL
    6441,  // CacheControlsINTEL
};

// HostAccessINTEL, as DPC++ numbers it and as Khronos has published it.
constexpr Decoration kHostAccess{6147};
constexpr Decoration kPublishedHostAccess{6188};

// The others change nothing that a kernel can see.
constexpr Decoration kUsedDecorations[] = {Decoration::Alignment,         Decoration::AlignmentId,
                                           Decoration::BuiltIn,           Decoration::Constant,
                                           Decoration::CPacked,           Decoration::FPFastMathMode,
                                           Decoration::FPRoundingMode,    Decoration::FuncParamAttr,
                                           Decoration::LinkageAttributes, Decoration::NoSignedWrap,
                                           Decoration::NoUnsignedWrap,    Decoration::SaturatedConversion,
                                           Decoration::Volatile,          kHostAccess,
                                           kPublishedHostAccess};

constexpr uint32_t kOpenClC2 = 200000;

template <class Map>
typename Map::mapped_type lookUp(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type() : found->second;
}

}  // namespace

bool Annotations::read(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::OpCapability: readCapability(instruction); break;
    case Op::OpExtInstImport: readImport(instruction); break;
    case Op::OpMemoryModel:
      demand(spv::AddressingModel{instruction.word(0)} == spv::AddressingModel::Physical64,
             "the device needs the addressing model Physical64; compile for spirv64");
      demand(spv::MemoryModel{instruction.word(1)} == spv::MemoryModel::OpenCL, "the memory model is not OpenCL's");
      hasMemoryModel = true;
      break;
    case Op::OpEntryPoint:
      demand(spv::ExecutionModel{instruction.word(0)} == spv::ExecutionModel::Kernel,
             "the execution model is not Kernel");
      entryPoints.push_back({instruction.word(1), instruction.text(2)});
      kernelNames_.try_emplace(entryPoints.back().function, entryPoints.back().name);
      break;
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId: executionModes_[instruction.word(0)].push_back(instruction.after(1)); break;
    case Op::OpString:
      if (llvm::StringRef text = strings_[instruction.word(0)] = instruction.text(1);
          text.consume_front("kernel_arg_type."))
        argumentTypes_.insert(text.split('.'));
      break;
    case Op::OpSource: readSource(instruction); break;
    case Op::OpSourceContinued:
      if (!embeddedSources.empty()) embeddedSources.back().second += instruction.text(0);
      break;
    case Op::OpName: names_[instruction.word(0)] = instruction.text(1); break;
    case Op::OpDecorate:
    case Op::OpDecorateId: decorate(instruction); break;
    case Op::OpGroupDecorate: decorateAsGroup(instruction); break;
    // An extension matters only through the capabilities and instructions that it adds.
    case Op::OpExtension:
    case Op::OpSourceExtension:
    case Op::OpModuleProcessed:
    case Op::OpMemberName:
    case Op::OpMemberDecorate:
    case Op::OpDecorateString:
    case Op::OpMemberDecorateString:
    case Op::OpDecorationGroup:
    case Op::OpGroupMemberDecorate:
    case Op::OpAliasDomainDeclINTEL:
    case Op::OpAliasScopeDeclINTEL:
    case Op::OpAliasScopeListDeclINTEL: break;
    default: return false;
  }
  return true;
}

void Annotations::readCapability(const Instruction& instruction) {
  const uint32_t capability = instruction.word(0);
  if (llvm::is_contained(kIntelCapabilities, capability)) usesIntelDialect = true;
  // SPIR-V 1.6 needs one more for a hint.
  else if (!llvm::is_contained(kSpirvCapabilities, spv::Capability{capability}) &&
           spv::Capability{capability} != spv::Capability::UniformDecoration)
    refuse("the device lacks the capability " + lastOperandOf(instruction));
}

void Annotations::readImport(const Instruction& instruction) {
  const llvm::StringRef name = instruction.text(1);
  InstructionSet& set = sets_[instruction.word(0)];
  if (name == "OpenCL.std")
    set = InstructionSet::OpenCl;
  else if (name == "OpenCL.DebugInfo.100" || name == "SPIRV.debug")
    set = InstructionSet::Debug;
  else if (name == "NonSemantic.Shader.DebugInfo.100")
    set = InstructionSet::NonSemanticDebug;
  else if (name == "NonSemantic.Shader.DebugInfo.200")
    set = InstructionSet::IntelDebug;
  else if (name == "DebugInfo" || name.starts_with("NonSemantic."))
    set = InstructionSet::Ignored;
  else
    refuse("the device lacks the instruction set '" + name + "'");
}

void Annotations::readSource(const Instruction& instruction) {
  isOpenClC1 =
      spv::SourceLanguage{instruction.word(0)} == spv::SourceLanguage::OpenCL_C && instruction.word(1) < kOpenClC2;
  if (instruction.size() > 3) embeddedSources.emplace_back(instruction.word(2), instruction.text(3));
}

void Annotations::decorate(const Instruction& instruction) {
  const Decoration decoration{instruction.word(1)};
  // Of a parameter's attributes, only this one is more than a promise.
  if (decoration == Decoration::FuncParamAttr &&
      spv::FunctionParameterAttribute{instruction.word(2)} != spv::FunctionParameterAttribute::ByVal)
    return;
  if (llvm::is_contained(kUsedDecorations, decoration))
    decorations_[instruction.word(0)][decoration] = instruction.after(2);
}

void Annotations::decorateAsGroup(const Instruction& instruction) {
  const std::map<Decoration, Instruction> group = lookUp(decorations_, instruction.word(0));
  for (const Id target : instruction.after(1).words) decorations_[target].insert(group.begin(), group.end());
}

llvm::StringRef Annotations::nameOf(Id id) const { return lookUp(names_, id); }
llvm::StringRef Annotations::string(Id id) const { return lookUp(strings_, id); }
llvm::StringRef Annotations::argumentTypesOf(llvm::StringRef kernel) const { return lookUp(argumentTypes_, kernel); }
bool Annotations::isPassedByValue(Id parameter) const { return has(parameter, Decoration::FuncParamAttr); }

std::optional<Instruction> Annotations::find(Id id, Decoration decoration) const {
  const auto all = decorations_.find(id);
  if (all == decorations_.end() || !all->second.contains(decoration)) return std::nullopt;
  return all->second.at(decoration);
}

llvm::StringRef Annotations::nameOfFunction(Id function) const {
  const auto kernel = kernelNames_.find(function);
  return kernel != kernelNames_.end() ? kernel->second : nameOf(function);
}

llvm::StringRef Annotations::hostNameOf(Id variable) const {
  for (const Decoration decoration : {kHostAccess, kPublishedHostAccess})
    if (const std::optional<Instruction> access = find(variable, decoration)) return access->text(1);
  return {};
}

llvm::ArrayRef<Instruction> Annotations::executionModesOf(Id function) const {
  const auto found = executionModes_.find(function);
  if (found == executionModes_.end()) return {};
  return found->second;
}

InstructionSet Annotations::setOf(Id import) const {
  const auto found = sets_.find(import);
  demand(found != sets_.end(), "%" + llvm::Twine(import) + " is no instruction set");
  return found->second;
}

bool Annotations::isDebugInformation(const Instruction& instruction) const {
  return instruction.op == Op::OpLine || instruction.op == Op::OpNoLine ||
         (instruction.op == Op::OpExtInst && setOf(instruction.word(2)) != InstructionSet::OpenCl);
}

}  // namespace weft::compiler::spirv
