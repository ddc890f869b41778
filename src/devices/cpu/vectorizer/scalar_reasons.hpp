#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
}

namespace weft::cpu {

// Why a kernel should run one work-item at a time, or nothing if it should not. Ask before short vectors are split.
llvm::StringRef reasonToStayScalar(llvm::Function& function);

}  // namespace weft::cpu
