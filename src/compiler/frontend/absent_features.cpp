#include "compiler/frontend/absent_features.hpp"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSwitch.h>

namespace weft::compiler {
namespace {

enum Feature : uint8_t { kPipes, kDeviceEnqueue, kNone };

constexpr std::array<llvm::StringLiteral, kNone> kAdvice{
    "pipes (__opencl_c_pipes); pass the data through a buffer",
    "device-side enqueue (__opencl_c_device_enqueue); launch the kernel from the host"};

Feature featureOf(const clang::Token& token) {
  if (token.is(clang::tok::kw_pipe)) return kPipes;
  if (token.isNot(clang::tok::identifier)) return kNone;
  return llvm::StringSwitch<Feature>(token.getIdentifierInfo()->getName())
      .Case("reserve_id_t", kPipes)
      .Cases({"enqueue_kernel", "enqueue_marker", "get_default_queue", "queue_t", "clk_event_t", "ndrange_t"},
             kDeviceEnqueue)
      .Default(kNone);
}

}  // namespace

void AbsentFeatures::see(const clang::Token& token) {
  if (preprocessor_.getLangOpts().OpenCLVersion < 200) return;
  const Feature feature = featureOf(token);
  if (feature == kNone || firstUses_[feature].isValid()) return;
  firstUses_[feature] = token.getLocation();
  // In OpenCL C 3.0 a program may have its own use for the names.
  if (preprocessor_.getLangOpts().OpenCLVersion != 200) return;
  clang::DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
  diagnostics.Report(token.getLocation(),
                     diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "Weft does not have %0"))
      << kAdvice[feature];
}

bool AbsentFeatures::explain() {
  clang::DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
  bool isCause = false;
  for (const auto [use, advice] : llvm::zip_equal(firstUses_, kAdvice)) {
    if (use.isInvalid() || !diagnostics.hasErrorOccurred()) continue;
    isCause = true;
    if (preprocessor_.getLangOpts().OpenCLVersion != 200)
      diagnostics.Report(use, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Note, "Weft does not have %0"))
          << advice;
  }
  return isCause;
}

}  // namespace weft::compiler
