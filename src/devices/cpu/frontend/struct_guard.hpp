#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>

namespace clang {
class RecordDecl;
class TagDecl;
}  // namespace clang

namespace weft::cpu {

// A struct may hold two of the one before it, and Clang walks the whole tree of members for each use.
class StructGuard {
 public:
  // Call at the end of each definition. Past the limits it reports a fatal error, and returns false.
  bool admit(const clang::TagDecl& tag);

 private:
  struct Extent {
    uint64_t members = 0;
    unsigned depth = 0;
  };

  llvm::DenseMap<const clang::RecordDecl*, Extent> extents_;
};

}  // namespace weft::cpu
