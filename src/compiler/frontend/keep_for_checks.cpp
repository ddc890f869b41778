#include "compiler/frontend/keep_for_checks.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/RecordLayout.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/instrument/pointer_mark.hpp"

namespace weft::compiler {
namespace {

using namespace clang;

// T (T value, ulong note, ulong bytes), with a number after the name for each T. The last two are a PointerMark.
constexpr llvm::StringLiteral kKeep = "weft.keep.";

// What the expression around a pointer does with it.
enum class Usage : uint8_t { Other, Subscript, Cast };

bool isShared(const VarDecl& variable) {
  return llvm::is_contained({LangAS::opencl_local, LangAS::opencl_constant}, variable.getType().getAddressSpace());
}

// The array or struct that an element or a member is part of, or the pointer that leads to it.
const Expr* wholeOf(const Expr& part) {
  if (const auto* member = dyn_cast<MemberExpr>(&part)) return member->getBase()->IgnoreParenImpCasts();
  const auto* element = dyn_cast<ArraySubscriptExpr>(&part);
  return element ? element->getBase()->IgnoreParenImpCasts() : nullptr;
}

// A call's result would claim the full alignment of its type.
bool mayBePacked(const Expr& array, const ASTContext& context) {
  for (const Expr* part = &array; part; part = wholeOf(*part))
    if (const auto* member = dyn_cast<MemberExpr>(part))
      if (context.getDeclAlign(member->getMemberDecl()) < context.getTypeAlignInChars(member->getType())) return true;
  return false;
}

bool isInSharedVariable(const Expr& array) {
  const Expr* whole = &array;
  while (const Expr* next = wholeOf(*whole)) whole = next;
  const auto* name = dyn_cast<DeclRefExpr>(whole);
  const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable && isShared(*variable);
}

// IR does not tell table[0] from &table[0][0], and has no step to a member whose address is a constant.
uint64_t bytesOfHiddenArray(const CastExpr& decay, Usage usage, const ASTContext& context) {
  const Expr& array = *decay.getSubExpr()->IgnoreParens();
  const ConstantArrayType* type = context.getAsConstantArrayType(array.getType());
  if (!type || mayBePacked(array, context)) return 0;
  const bool isRow = isa<ArraySubscriptExpr, UnaryOperator>(array) && usage == Usage::Other;
  const bool isMember = isa<MemberExpr>(array) && type->getZExtSize() > 1 && isInSharedVariable(array);
  return isRow || isMember ? context.getTypeSizeInChars(type).getQuantity() : 0;
}

PointerMark markOfCast(const CastExpr& conversion, const ASTContext& context) {
  const auto recordAt = [&](const Expr& pointer) {
    const RecordDecl* record = context.getBaseElementType(pointer.getType()->getPointeeType())->getAsRecordDecl();
    return record ? record->getDefinition() : nullptr;
  };
  const RecordDecl* record = recordAt(conversion);
  if (!record) return {recordAt(*conversion.getSubExpr()) ? IrNote::Pieces : IrNote::None};
  const bool mayHaveArray =
      llvm::any_of(record->fields(), [](const FieldDecl* field) { return field->getType()->isAggregateType(); });
  return {IrNote::Struct, mayHaveArray ? context.getASTRecordLayout(record).getSize().getQuantity() : uint64_t{0}};
}

bool isUndefinedConstantDivision(const BinaryOperator& operation, const ASTContext& context) {
  return llvm::is_contained({BO_Div, BO_Rem}, operation.getOpcode()) &&
         operation.getType()->hasIntegerRepresentation() && operation.getRHS()->isEvaluatable(context) &&
         operation.getLHS()->isEvaluatable(context) && !operation.isEvaluatable(context);
}

Usage usageOfOperands(const Stmt& statement, Usage own) {
  if (isa<ArraySubscriptExpr>(statement)) return Usage::Subscript;
  if (isa<ExplicitCastExpr>(statement)) return Usage::Cast;
  const auto* operation = dyn_cast<BinaryOperator>(&statement);
  return isa<ParenExpr, ImplicitCastExpr>(statement) || (operation && operation->isAdditiveOp()) ? own : Usage::Other;
}

class Keeper {
 public:
  explicit Keeper(ASTContext& context) : context_(context) {}

  void rewrite(Stmt* body) {
    pending_.emplace_back(&body, Usage::Other);
    while (!pending_.empty()) {
      const auto [slot, usage] = pending_.pop_back_val();
      if (!*slot || isa<ConstantExpr>(*slot)) continue;
      if (auto* declarations = dyn_cast<DeclStmt>(*slot)) {
        addInitializers(*declarations);
        continue;
      }
      if (auto* operation = dyn_cast<BinaryOperator>(*slot))
        if (isUndefinedConstantDivision(*operation, context_)) operation->setRHS(keep(operation->getRHS(), {}));
      for (Stmt*& operand : (*slot)->children()) pending_.emplace_back(&operand, usageOfOperands(**slot, usage));
      if (auto* conversion = dyn_cast<CastExpr>(*slot)) *slot = rewriteCast(conversion, usage);
    }
  }

 private:
  void addInitializers(DeclStmt& declarations) {
    for (Decl* declaration : declarations.decls())
      if (auto* variable = dyn_cast<VarDecl>(declaration))
        if (variable->hasInit() && !isShared(*variable) && !variable->getType()->isSamplerT())
          pending_.emplace_back(variable->getInitAddress(), Usage::Other);
  }

  Expr* rewriteCast(CastExpr* conversion, Usage usage) {
    if (conversion->getCastKind() == CK_BitCast && conversion->getType()->isPointerType() &&
        conversion->getSubExpr()->getType()->isPointerType()) {
      // Where a pointer into a variable is cast, Clang would ask only for the alignment that the variable is known to
      // have.
      const PointerMark mark = markOfCast(*conversion, context_);
      return mark.note != IrNote::None || isa<ExplicitCastExpr>(conversion) ? keep(conversion, mark) : conversion;
    }
    if (conversion->getCastKind() != CK_ArrayToPointerDecay) return conversion;
    const uint64_t bytes = bytesOfHiddenArray(*conversion, usage, context_);
    return bytes != 0 ? keep(conversion, {IrNote::Array, bytes}) : conversion;
  }

  Expr* keep(Expr* value, PointerMark mark) {
    const SourceLocation place = value->getExprLoc();
    FunctionDecl* function = functionFor(value->getType().getCanonicalType().getUnqualifiedType());
    Expr* name = DeclRefExpr::Create(context_, {}, {}, function, false, place, function->getType(), VK_LValue);
    Expr* callee = ImplicitCastExpr::Create(context_, context_.getPointerType(function->getType()),
                                            CK_FunctionToPointerDecay, name, nullptr, VK_PRValue, {});
    const auto number = [&](uint64_t bits) {
      return IntegerLiteral::Create(context_, llvm::APInt(64, bits), context_.UnsignedLongTy, place);
    };
    return CallExpr::Create(context_, callee, {value, number(static_cast<uint64_t>(mark.note)), number(mark.bytes)},
                            value->getType(), VK_PRValue, place, {});
  }

  FunctionDecl* functionFor(QualType type) {
    FunctionDecl*& function = functions_[type];
    if (function) return function;
    const std::array<QualType, 3> types{type, context_.UnsignedLongTy, context_.UnsignedLongTy};
    const FunctionProtoType::ExtProtoInfo convention(context_.getDefaultCallingConvention(false, false));
    function = FunctionDecl::Create(context_, context_.getTranslationUnitDecl(), {}, {},
                                    &context_.Idents.get((kKeep + llvm::Twine(functions_.size())).str()),
                                    context_.getFunctionType(type, types, convention), nullptr, SC_Extern);
    llvm::SmallVector<ParmVarDecl*, 3> parameters;
    for (const QualType parameter : types)
      parameters.push_back(
          ParmVarDecl::Create(context_, function, {}, {}, nullptr, parameter, nullptr, SC_None, nullptr));
    function->setParams(parameters);
    return function;
  }

  ASTContext& context_;
  llvm::SmallVector<std::pair<Stmt**, Usage>> pending_;
  llvm::DenseMap<QualType, FunctionDecl*> functions_;
};

llvm::Value* replacementOf(llvm::CallInst& call) {
  llvm::Value* value = call.getArgOperand(0);
  if (!value->getType()->isPointerTy()) return new llvm::FreezeInst(value, "", call.getIterator());
  const auto number = [&](unsigned index) {
    return cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
  };
  const PointerMark mark{static_cast<IrNote>(number(1)), number(2)};
  return mark.note == IrNote::None ? value : createPointerMark(value, mark, call);
}

}  // namespace

void keepForChecks(ASTContext& context, llvm::ArrayRef<FunctionDecl*> functions) {
  Keeper keeper(context);
  for (FunctionDecl* function : functions)
    if (function->doesThisDeclarationHaveABody()) keeper.rewrite(function->getBody());
}

void replaceKeepingCalls(llvm::Module& module) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (!function.getName().starts_with(kKeep)) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto& call = *cast<llvm::CallInst>(user);
      call.replaceAllUsesWith(replacementOf(call));
      call.eraseFromParent();
    }
    function.eraseFromParent();
  }
}

}  // namespace weft::compiler
