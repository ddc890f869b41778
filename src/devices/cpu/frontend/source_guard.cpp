#include "devices/cpu/frontend/source_guard.hpp"

#include <clang/Lex/Preprocessor.h>

#include "devices/cpu/compiler_thread.hpp"
#include "devices/cpu/frontend/limits.hpp"

namespace weft::cpu {

namespace tok = clang::tok;

SourceGuard::SourceGuard(clang::Preprocessor& preprocessor)
    : preprocessor_(preprocessor), stackBottom_(static_cast<const char*>(__builtin_frame_address(0))) {
  preprocessor.setPreprocessToken(true);
  // The token is the caller's own variable, and changing it is the only way to make the parser give up.
  preprocessor.setTokenWatcher([this](const clang::Token& token) { watch(const_cast<clang::Token&>(token)); });
}

void SourceGuard::watch(clang::Token& token) {
  const bool isForParser = preprocessor_.getTokenCount() != parsedTokens_;
  parsedTokens_ = preprocessor_.getTokenCount();

  if (!stopped_) {
    if (isForParser) measureNesting(token);
    // Macro arguments and #if expressions nest before the parser sees them.
    const auto stackUsed = static_cast<size_t>(stackBottom_ - static_cast<const char*>(__builtin_frame_address(0)));
    if (depth_ > kMaxNesting || stackUsed > kCompilerStackBytes / 4 * 3)
      stop(token, "operators and statements nest or chain more than %0 deep; split them up", kMaxNesting);
    else if (++tokens_ > kMaxTokens)
      stop(token, "the source expands to more than %0 tokens", kMaxTokens);
    if (!stopped_) return;
  }
  if (isForParser)
    token.setKind(tok::eof);
  else if (preprocessor_.isParsingIfOrElifDirective() && !token.isOneOf(tok::eod, tok::eof))
    token.setKind(tok::unknown);
}

// An upper bound on the depth of the syntax tree: a + b + c is as deep as a + (b + c).
void SourceGuard::measureNesting(const clang::Token& token) {
  if (std::exchange(afterStatement_, false) && token.isNot(tok::kw_else)) depth_ = brackets_.back().depth;
  const bool afterEquals = std::exchange(afterEquals_, token.is(tok::equal));
  if (token.is(tok::identifier) || token.isLiteral()) return;

  ++depth_;
  if (token.isOneOf(tok::l_paren, tok::l_square)) {
    brackets_.push_back({depth_, false});
  } else if (token.is(tok::l_brace)) {
    brackets_.push_back({depth_, afterEquals || brackets_.back().isInitializer});
  } else if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) && brackets_.size() > 1) {
    depth_ = brackets_.back().depth;
    afterStatement_ = token.is(tok::r_brace) && !brackets_.back().isInitializer;
    brackets_.pop_back();
  } else if (token.is(tok::semi)) {
    afterStatement_ = true;
  } else if (token.is(tok::comma) && brackets_.back().isInitializer) {
    depth_ = brackets_.back().depth;
  }
}

void SourceGuard::stop(const clang::Token& token, const char* problem, uint64_t limit) {
  stopped_ = true;
  clang::DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
  const unsigned id = diagnostics.getDiagnosticIDs()->getCustomDiagID(clang::DiagnosticIDs::Fatal, problem);
  diagnostics.Report(token.getLocation(), id) << std::to_string(limit);
  // Expansions that are under way end sooner with no macros left to expand.
  for (const auto& [name, state] : preprocessor_.macros(/*IncludeExternalMacros=*/false))
    const_cast<clang::IdentifierInfo*>(name)->setHasMacroDefinition(false);
}

}  // namespace weft::cpu
