#include "compiler/width.hpp"

#include "compiler/vectorizer/cost_model.hpp"

namespace weft::compiler {
namespace {

using llvm::StringRef;

StringRef reasonInRequest(const VariantRequest& request) {
  switch (request.preset) {
    case Preset::Vectorized: break;
    case Preset::Scalar:
    case Preset::Plain: return "the request asks for scalar code";
    case Preset::Unoptimized: return "it is built with -cl-opt-disable";
    case Preset::Debuggable: return "it is compiled for the debugger";
  }
  return "";
}

void stayScalarIf(StringRef reason, VariantTraits& traits) {
  if (reason.empty()) return;
  traits.width = 1;
  traits.narrowReason = reason;
}

}  // namespace

void chooseWidthByRequest(const VariantRequest& request, VariantTraits& traits) {
  traits.width = request.key.width;
  stayScalarIf(reasonInRequest(request), traits);
}

// Asked at width 1 too: a variant that has a reason to be scalar can serve wider launches.
void chooseWhetherToVectorize(Compilation& compilation, llvm::Function& entry) {
  if (!compilation.traits.narrowReason.empty()) return;
  if (!compilation.checksNeedScalar.empty()) return stayScalarIf(compilation.checksNeedScalar, compilation.traits);
  const bool waits = !compilation.waitingLoops.withinGroup.empty();
  stayScalarIf(waits ? "it may wait for another work-item" : reasonToStayScalar(entry), compilation.traits);
}

void chooseWhetherToPair(Compilation& compilation, llvm::Function& entry) {
  VariantTraits& traits = compilation.traits;
  if (!compilation.request.key.paired || traits.width == 1) return;
  traits.paired = gainsFromPairs(entry, compilation.vectorTarget());
  if (!traits.paired) traits.width /= 2;
}

}  // namespace weft::compiler
