#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/CodeGen/ModuleBuilder.h>

#include <vector>

namespace clang {
class FunctionDecl;
class VarDecl;
}  // namespace clang

namespace weft::compiler {

// Passes declarations from Clang's parser to its IR generator, after mending those that it would mistreat.
class IrConsumer final : public clang::ASTConsumer {
 public:
  // Programs often include a large library and use little of it. With `mayPrune`, a unit that has kernels gets IR only
  // for the functions that they reach.
  IrConsumer(clang::CodeGenerator& generator, bool mayPrune, bool keepsVariables)
      : generator_(generator), mayPrune_(mayPrune), keepsVariables_(keepsVariables) {}

  // Whether a function that another unit could call was left out.
  bool pruned() const { return pruned_; }

  void Initialize(clang::ASTContext& context) override { generator_.Initialize(context); }
  void HandleTagDeclDefinition(clang::TagDecl* tag) override { generator_.HandleTagDeclDefinition(tag); }
  void CompleteTentativeDefinition(clang::VarDecl* variable) override {
    generator_.CompleteTentativeDefinition(variable);
  }
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override;
  void HandleTranslationUnit(clang::ASTContext& context) override;

 private:
  clang::CodeGenerator& generator_;
  std::vector<clang::FunctionDecl*> functions_;
  std::vector<const clang::VarDecl*> samplers_;
  bool mayPrune_;
  bool keepsVariables_;
  bool pruned_ = false;
};

}  // namespace weft::compiler
