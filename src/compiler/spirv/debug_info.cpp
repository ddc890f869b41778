#include "compiler/spirv/debug_info.hpp"

#include <llvm/Demangle/Demangle.h>

#include "compiler/analysis/kernel_bodies.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::DILocation;

// Of a DebugOperation. Clang says in which address space a variable is with these three.
constexpr uint32_t kSpaceOperations[] = {/*Constu*/ 8, /*Swap*/ 5, /*Xderef*/ 6};

std::string nameOf(const llvm::Function& function, Id id, const Annotations& annotations) {
  llvm::StringRef name = annotations.nameOfFunction(id);
  name = withoutBodyPrefix(name.empty() ? function.getName() : name);
  return name.starts_with("_ZTS") ? name.str() : llvm::demangle(name);
}

}  // namespace

DebugInfo::DebugInfo(Reader& reader, const SpirvOptions& options)
    : reader_(reader),
      options_(options),
      builder_(reader.module),
      listing_(builder_.createFile(kListingName, options.sourceFolder)),
      // Also for C++, since gdb's commands for work-items need one language.
      unit_(builder_.createCompileUnit(
          llvm::dwarf::DW_LANG_OpenCL, listing_, "Weft", /*isOptimized=*/true, "", 0, "",
          options.describesVariables ? llvm::DICompileUnit::FullDebug : llvm::DICompileUnit::LineTablesOnly, 0, false,
          false,
          // With an index of names, gdb would not find the unit by an address.
          llvm::DICompileUnit::DebugNameTableKind::None)),
      records_(reader),
      types_(records_, builder_, reader.module.getContext()) {
  reader.module.addModuleFlag(llvm::Module::Max, "Dwarf Version", 5);
  reader.module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  for (const auto& [file, text] : reader.annotations.embeddedSources) texts_[reader.annotations.string(file)] = text;
}

void DebugInfo::note(const Instruction& instruction) {
  const DebugRecord record = records_.recordOf(instruction);
  if (record.kind == DebugKind::None) return;
  const Id id = instruction.word(1);
  records_.add(id, record);
  if (record.kind == DebugKind::Function && record.set == InstructionSet::Debug) functionRecords_[record.id(9)] = id;
  if (record.kind == DebugKind::FunctionDefinition) functionRecords_[record.id(1)] = record.id(0);
  if (record.kind == DebugKind::LocalVariable && records_.number(record, 7) != 0)
    argumentNames_[{record.id(5), records_.number(record, 7)}] = records_.text(record, 0);
  if (record.kind == DebugKind::GlobalVariable) globals_.push_back(record);
  if (record.kind == DebugKind::SourceContinued && lastText_) *lastText_ += records_.text(record, 0);
  // LLVM's translator puts a checksum where the text belongs.
  if (const llvm::StringRef text = records_.text(record, 1); record.kind == DebugKind::Source && text.contains('\n'))
    *(lastText_ = &texts_[records_.text(record, 0)]) = text;
}

std::optional<DebugInfo::Line> DebugInfo::lineOf(const Instruction& instruction) const {
  if (instruction.op == Op::OpLine) return Line{instruction.word(0), instruction.word(1), instruction.word(2)};
  const DebugRecord record = records_.recordOf(instruction);
  if (record.kind != DebugKind::Line) return std::nullopt;
  return Line{record.id(0), records_.number(record, 1), records_.number(record, 3)};
}

llvm::DIFile* DebugInfo::fileOf(Id sourceOrString) {
  const DebugRecord source = records_[sourceOrString];
  const llvm::StringRef path =
      reader_.annotations.string(source.kind == DebugKind::Source ? source.id(0) : sourceOrString);
  return builder_.createFile(path.empty() ? "unknown" : path, options_.sourceFolder);
}

llvm::DISubprogram* DebugInfo::describeFunction(llvm::StringRef name, llvm::DIFile* file, uint32_t line) {
  return builder_.createFunction(
      file, name, "", file, line, builder_.createSubroutineType(builder_.getOrCreateTypeArray({nullptr})), line,
      llvm::DINode::FlagPrototyped, llvm::DISubprogram::SPFlagDefinition | llvm::DISubprogram::SPFlagOptimized);
}

llvm::DILocalScope* DebugInfo::scopeOf(Id id) {
  // The null entry ends a cycle.
  if (const auto [known, isNew] = scopes_.try_emplace(id); !isNew) return known->second;
  const DebugRecord record = records_[id];
  llvm::DILocalScope* scope = nullptr;
  if (record.kind == DebugKind::Function) {
    scope = describeFunction(records_.text(record, 0), fileOf(record.id(2)), records_.number(record, 3));
  } else if (record.kind == DebugKind::Template) {
    scope = scopeOf(record.id(0));
  } else if (record.kind == DebugKind::Discriminator) {
    scope = scopeOf(record.id(2));
  } else if (llvm::DILocalScope* parent = record.kind == DebugKind::LexicalBlock ? scopeOf(record.id(3)) : nullptr) {
    scope = builder_.createLexicalBlock(parent, fileOf(record.id(0)), records_.number(record, 1),
                                        records_.number(record, 2));
  }
  return scopes_[id] = scope;
}

DILocation* DebugInfo::inlinedAt(Id id) {
  if (const auto [known, isNew] = calls_.try_emplace(id); !isNew) return known->second;
  const DebugRecord record = records_[id];
  const size_t columns = record.set == InstructionSet::IntelDebug ? 1 : 0;
  llvm::DILocalScope* scope = record.kind == DebugKind::InlinedAt ? scopeOf(record.id(1 + columns)) : nullptr;
  if (!scope) return nullptr;
  usedFiles_.insert(scope->getFile());
  DILocation* call =
      DILocation::getDistinct(scope->getContext(), records_.number(record, 0),
                              columns != 0 ? records_.number(record, 1) : 0, scope, inlinedAt(record.id(2 + columns)));
  return calls_[id] = call;
}

void DebugInfo::beginFunction(llvm::Function& function, Id id, llvm::ArrayRef<Instruction> instructions,
                              uint32_t listingLine) {
  function_ = &function;
  scope_ = {};
  place_ = nullptr;
  std::optional<Line> first;
  for (const Instruction& instruction : instructions)
    if (!first) first = lineOf(instruction);
  isListed_ = !first;
  usesListing_ |= isListed_;
  line_ = first.value_or(Line());
  hasLine_ = false;

  auto* described = llvm::dyn_cast_or_null<llvm::DISubprogram>(isListed_ ? nullptr : scopeOf(functionRecords_[id]));
  if (!described || !attached_.insert(described).second)
    described = describeFunction(nameOf(function, id, reader_.annotations), isListed_ ? listing_ : fileOf(line_.file),
                                 isListed_ ? listingLine : line_.line);
  function.setSubprogram(described);
}

// A line or a scope holds until the next, although by the specification it ends with its block.
void DebugInfo::follow(const Instruction& instruction) {
  const DebugRecord record = records_.recordOf(instruction);
  if (const std::optional<Line> line = lineOf(instruction)) {
    line_ = *line;
    hasLine_ = true;
    place_ = nullptr;
  } else if (record.kind == DebugKind::Scope) {
    scope_ = record;
    place_ = nullptr;
  } else if (record.kind == DebugKind::Declare && options_.describesVariables && !isListed_) {
    declare(record);
  }
}

DILocation* DebugInfo::currentPlace(uint32_t listingLine) {
  llvm::LLVMContext& context = function_->getContext();
  if (isListed_) return DILocation::get(context, listingLine, 0, function_->getSubprogram());
  // A debugger takes the first line for the end of the prologue, which stores the arguments.
  if (!hasLine_) return DILocation::get(context, 0, 0, function_->getSubprogram());
  if (place_) return place_;
  llvm::DILocalScope* scope = scopeOf(scope_.id(0));
  DILocation* call = inlinedAt(scope_.id(1));
  if (!scope || (call ? call->getInlinedAtScope() : scope)->getSubprogram() != function_->getSubprogram()) {
    scope = function_->getSubprogram();
    call = nullptr;
  }
  llvm::DIFile* file = fileOf(line_.file);
  usedFiles_.insert(file);
  if (file != scope->getFile()) scope = builder_.createLexicalBlockFile(scope, file);
  return place_ = DILocation::get(context, line_.line, line_.column, scope, call);
}

bool DebugInfo::isPlainAddress(Id expression) const {
  return llvm::all_of(records_[expression].operands, [&](Id operation) {
    return llvm::is_contained(kSpaceOperations, records_.number(records_[operation], 0));
  });
}

void DebugInfo::declare(const DebugRecord& record) {
  const DebugRecord described = records_[record.id(0)];
  llvm::Value* address = reader_.findValue(record.id(1));
  if (address) address = address->stripPointerCasts();
  if (!llvm::isa_and_present<llvm::AllocaInst, llvm::Argument>(address) || !address->getType()->isPointerTy() ||
      described.kind != DebugKind::LocalVariable || !isPlainAddress(record.id(2)))
    return;
  DILocation* place = currentPlace(0);
  llvm::DILocalScope* scope = scopeOf(described.id(5));
  llvm::DIType* type = types_.typeOf(described.id(1));
  if (!scope || !type || scope->getSubprogram() != place->getScope()->getSubprogram()) return;
  llvm::DILocalVariable*& variable = variables_[record.id(0)];
  const uint32_t line = records_.number(described, 3);
  if (!variable)
    variable = llvm::DILocalVariable::get(
        scope->getContext(), scope, records_.text(described, 0), fileOf(described.id(2)), line, type,
        records_.number(described, 7) & UINT16_MAX, llvm::DINode::FlagZero, 0, nullptr);
  declarations_.push_back({address, variable, place});
}

// The checker takes a variable to be unset from its declaration on, and an optimiser may have moved that after a store.
// So all go to the function's start.
void DebugInfo::endFunction() {
  const llvm::BasicBlock::iterator start = function_->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  for (const Declaration& declaration : std::exchange(declarations_, {}))
    builder_.insertDeclare(declaration.address, declaration.variable, builder_.createExpression(), declaration.place,
                           start);
}

void DebugInfo::describeGlobal(const DebugRecord& record) {
  auto* variable = llvm::dyn_cast_or_null<llvm::GlobalVariable>(reader_.findValue(record.id(7)));
  llvm::DIType* type = variable && !variable->isDeclaration() ? types_.typeOf(record.id(1)) : nullptr;
  if (!type) return;
  llvm::DIFile* file = fileOf(record.id(2));
  usedFiles_.insert(file);
  variable->addDebugInfo(builder_.createGlobalVariableExpression(
      unit_, records_.text(record, 0), "", file, records_.number(record, 3), type, /*IsLocalToUnit=*/true));
}

std::vector<Header> DebugInfo::finish() {
  if (options_.describesVariables)
    for (const DebugRecord& record : globals_) describeGlobal(record);
  builder_.finalize();
  std::vector<Header> files;
  for (const llvm::DIFile* file : usedFiles_) files.push_back({file->getFilename().str(), texts_[file->getFilename()]});
  return files;
}

}  // namespace weft::compiler::spirv
