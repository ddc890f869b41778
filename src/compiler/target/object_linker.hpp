#pragma once

#include <llvm/ExecutionEngine/JITLink/ELF.h>

namespace weft::compiler {

// The architecture's part of ORC's linker. LLVM's own choice between the parts would link all of them in.
struct ObjectLinker {
  decltype(&llvm::jitlink::createLinkGraphFromELFObject) readGraph;
  decltype(&llvm::jitlink::link_ELF) link;
  llvm::jitlink::Edge::Kind pointerEdge;
};

extern const ObjectLinker kObjectLinker;

}  // namespace weft::compiler
