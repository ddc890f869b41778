// image-bounds, image-type and sampler. Formats and samplers are bound later, which folds most of these tests away.
#pragma once

#include <vector>

#include "compiler/instrument/provenance.hpp"

namespace weft::compiler {

// A call to read_image* or write_image*, or for one word of a block read or write.
struct ImageCall {
  llvm::CallInst* call;
  llvm::Value* object;
  uint32_t site;
  unsigned dimensions;  // that are filtered
  unsigned axes;        // those and the layer
  bool hasSampler;

  llvm::Value* coordinates() const { return call->getArgOperand(hasSampler ? 2 : 1); }
  // Null for a read.
  llvm::Value* color() const {
    return call->getType()->isVoidTy() ? call->getArgOperand(call->arg_size() - 1) : nullptr;
  }
  llvm::Value* writtenLevel() const;
  // A SamplerWord, also for a call without a sampler.
  llvm::Value* samplerWord(llvm::IRBuilderBase& builder) const;
};

// Finds the calls, and records in the tables which images they may write.
std::vector<ImageCall> findImageCalls(CheckEmitter& emitter, PointerOrigins& origins);

// Tells the runtime of the fences that let a work-item read what it has written. It hears of a group's barriers anyway.
void watchImageFences(CheckEmitter& emitter, llvm::ArrayRef<ImageCall> calls);

// The call still runs: the sampler stays within the image whatever it is given.
void checkImageCall(CheckEmitter& emitter, const ImageCall& image);

}  // namespace weft::compiler
