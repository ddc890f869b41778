#include "compiler/frontend/debug_names.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DIBuilder.h>
#include <map>

namespace weft::compiler {
namespace {

using namespace llvm;

// What a header or an option defines holds from the line of the program that brings it in, or from the start.
unsigned lineInProgram(const clang::SourceManager& sources, clang::SourceLocation place) {
  while (place.isValid() && !sources.isWrittenInMainFile(place))
    place = sources.getIncludeLoc(sources.getFileID(place));
  return place.isValid() ? sources.getSpellingLineNumber(place) : 1;
}

std::string parametersOf(const clang::MacroInfo& macro) {
  SmallVector<StringRef> names;
  for (const clang::IdentifierInfo* parameter : macro.params()) names.push_back(parameter->getName());
  if (macro.isC99Varargs()) names.back() = "";
  return macro.isFunctionLike() ? "(" + join(names, ",") + (macro.isVariadic() ? "...)" : ")") : "";
}

std::string bodyOf(const clang::MacroInfo& macro, const clang::Preprocessor& preprocessor) {
  SmallVector<std::string> words;
  for (const clang::Token& token : macro.tokens()) words.push_back(preprocessor.getSpelling(token));
  return join(words, " ");
}

void describeMacros(const clang::Preprocessor& preprocessor, DICompileUnit& unit) {
  LLVMContext& context = unit.getContext();
  std::multimap<unsigned, Metadata*> changes;  // by line
  for (const auto& [identifier, state] : preprocessor.macros()) {
    const StringRef name = identifier->getName();
    for (const clang::MacroDirective* change = preprocessor.getLocalMacroDirectiveHistory(identifier); change;
         change = change->getPrevious()) {
      const unsigned line = lineInProgram(preprocessor.getSourceManager(), change->getLocation());
      const auto* definition = dyn_cast<clang::DefMacroDirective>(change);
      const clang::MacroInfo* macro = definition ? definition->getInfo() : nullptr;
      if (macro && macro->isBuiltinMacro()) continue;
      // A history starts with its latest change.
      changes.emplace_hint(changes.lower_bound(line), line,
                           macro ? DIMacro::get(context, dwarf::DW_MACINFO_define, line,
                                                name.str() + parametersOf(*macro), bodyOf(*macro, preprocessor))
                                 : DIMacro::get(context, dwarf::DW_MACINFO_undef, line, name));
    }
  }
  const DIMacroNodeArray all = MDTuple::get(context, to_vector(make_second_range(changes)));
  unit.replaceMacros(
      MDTuple::get(context, DIMacroFile::get(context, dwarf::DW_MACINFO_start_file, 0, unit.getFile(), all)));
}

void describeSamplers(const clang::ASTContext& ast, Module& module, DICompileUnit& unit) {
  DIBuilder builder(module, /*AllowUnresolved=*/false, &unit);
  DIType* type = builder.createBasicType("sampler_t", 32, dwarf::DW_ATE_unsigned);
  for (const clang::Decl* declaration : ast.getTranslationUnitDecl()->decls()) {
    const auto* variable = dyn_cast<clang::VarDecl>(declaration);
    if (!variable || !variable->getType()->isSamplerT() || !variable->hasInit()) continue;
    if (const std::optional<APSInt> bits = variable->getInit()->IgnoreParenImpCasts()->getIntegerConstantExpr(ast))
      builder.createGlobalVariableExpression(&unit, variable->getName(), "", unit.getFile(),
                                             lineInProgram(ast.getSourceManager(), variable->getLocation()), type,
                                             /*IsLocalToUnit=*/true, /*isDefined=*/true,
                                             builder.createConstantValueExpression(bits->getZExtValue()));
  }
  builder.finalize();
}

}  // namespace

void describeMacrosAndSamplers(const clang::CompilerInstance& compiler, Module& module) {
  for (DICompileUnit* unit : module.debug_compile_units()) {
    describeSamplers(compiler.getASTContext(), module, *unit);
    describeMacros(compiler.getPreprocessor(), *unit);
  }
}

}  // namespace weft::compiler
