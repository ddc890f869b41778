#include "devices/cpu/frontend/struct_guard.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <clang/Basic/Diagnostic.h>

#include "devices/cpu/frontend/limits.hpp"

namespace weft::cpu {

bool StructGuard::admit(const clang::TagDecl& tag) {
  const auto* record = llvm::dyn_cast<clang::RecordDecl>(&tag);
  if (!record) return true;
  Extent extent;
  for (const clang::FieldDecl* field : record->fields()) {
    const Extent inner = extents_.lookup(field->getType()->getBaseElementTypeUnsafe()->getAsRecordDecl());
    extent.members += 1 + inner.members;
    extent.depth = std::max(extent.depth, 1 + inner.depth);
  }
  extents_[record] = extent;
  if (extent.members <= kMaxStructMembers && extent.depth <= kMaxStructDepth) return true;

  clang::DiagnosticsEngine& diagnostics = tag.getASTContext().getDiagnostics();
  const unsigned id = diagnostics.getDiagnosticIDs()->getCustomDiagID(
      clang::DiagnosticIDs::Fatal, "this type nests more than %0 deep, or has more than %1 members in all");
  diagnostics.Report(tag.getLocation(), id) << kMaxStructDepth << std::to_string(kMaxStructMembers);
  return false;
}

}  // namespace weft::cpu
