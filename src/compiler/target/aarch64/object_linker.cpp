#include "compiler/target/object_linker.hpp"

#include <llvm/ExecutionEngine/JITLink/ELF_aarch64.h>
#include <llvm/ExecutionEngine/JITLink/aarch64.h>

namespace weft::compiler {

using namespace llvm::jitlink;

const ObjectLinker kObjectLinker{createLinkGraphFromELFObject_aarch64, link_ELF_aarch64, aarch64::Pointer64};

}  // namespace weft::compiler
