#include "compiler/target/object_linker.hpp"

#include <llvm/ExecutionEngine/JITLink/ELF_x86_64.h>
#include <llvm/ExecutionEngine/JITLink/x86_64.h>

namespace weft::compiler {

using namespace llvm::jitlink;

const ObjectLinker kObjectLinker{createLinkGraphFromELFObject_x86_64, link_ELF_x86_64, x86_64::Pointer64};

}  // namespace weft::compiler
