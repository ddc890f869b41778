// Keeps what the checker needs to see in an expression, and Clang would fold away on its way to IR.
//
// Such an expression becomes the argument of a call, which then gives way to an instruction that changes nothing. So
// the IR also serves kernels that are not checked.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace clang {
class ASTContext;
class FunctionDecl;
}  // namespace clang

namespace llvm {
class Module;
}

namespace weft::compiler {

void keepForChecks(clang::ASTContext& context, llvm::ArrayRef<clang::FunctionDecl*> functions);

// Once the functions have their IR.
void replaceKeepingCalls(llvm::Module& module);

}  // namespace weft::compiler
