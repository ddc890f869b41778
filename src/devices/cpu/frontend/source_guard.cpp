#include "devices/cpu/frontend/source_guard.hpp"

#include <clang/Lex/Preprocessor.h>

#include "devices/cpu/common/compiler_thread.hpp"
#include "devices/cpu/frontend/limits.hpp"

namespace weft::cpu {

namespace tok = clang::tok;

namespace {

// For each scope, Clang goes through all those around it.
unsigned nestingWeight(tok::TokenKind previous, const clang::Token& token) {
  const bool opensScope = token.isOneOf(tok::kw_if, tok::kw_for, tok::kw_while, tok::kw_switch);
  return opensScope && previous != tok::kw_else ? kScopeNesting : 1;
}

}  // namespace

// Macros that expand only to other macros give no token at all.
class SourceGuard::MacroWatcher final : public clang::PPCallbacks {
 public:
  explicit MacroWatcher(SourceGuard& guard) : guard_(guard) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange,
                    const clang::MacroArgs*) override {
    guard_.count(name);
    guard_.requireStack(name);
  }

 private:
  SourceGuard& guard_;
};

SourceGuard::SourceGuard(clang::Preprocessor& preprocessor, std::function<void(const clang::Token&)> observer)
    : preprocessor_(preprocessor),
      observer_(std::move(observer)),
      stackBottom_(static_cast<const char*>(__builtin_frame_address(0))),
      stackBytes_(compilerStackBytes()) {
  preprocessor.setPreprocessToken(true);
  // The token is the caller's own variable, and changing it is the only way to make the parser give up.
  preprocessor.setTokenWatcher([this](const clang::Token& token) { watch(const_cast<clang::Token&>(token)); });
  preprocessor.addPPCallbacks(std::make_unique<MacroWatcher>(*this));
}

void SourceGuard::watch(clang::Token& token) {
  const bool isForParser = preprocessor_.getTokenCount() != parsedTokens_;
  parsedTokens_ = preprocessor_.getTokenCount();

  if (!stopped_) {
    count(token);
    if (isForParser) {
      countCode(token);
      measureNesting(token);
      observer_(token);
    }
    requireStack(token);
    if (preprocessor_.getDiagnostics().hasFatalErrorOccurred()) stop();
    if (!stopped_) return;
  }
  const bool inCondition = preprocessor_.isParsingIfOrElifDirective() && !token.isOneOf(tok::eod, tok::eof);
  if (isForParser)
    token.setKind(tok::eof);
  else if (inCondition || token.is(tok::header_name))
    token.setKind(tok::unknown);
}

void SourceGuard::count(const clang::Token& token) {
  if (!token.isAnnotation()) tokenBytes_ += token.getLength();
  if (!token.isAnnotation() && token.getLength() > kMaxWordBytes && !tok::isStringLiteral(token.getKind()))
    refuse(token, "a name or a number has more than %0 characters", kMaxWordBytes);
  if (++tokens_ > kMaxTokens) refuse(token, "the source expands to more than %0 tokens", kMaxTokens);
  if (tokenBytes_ > kMaxTokenBytes) refuse(token, "the source expands to more than %0 bytes", kMaxTokenBytes);
}

void SourceGuard::countCode(const clang::Token& token) {
  if (!brackets_.back().isWithinInitializer && ++codeTokens_ > kMaxCodeTokens)
    refuse(token, "the source has more than %0 tokens of code; split it into programs", kMaxCodeTokens);
  if (token.is(tok::kw_typedef) && ++typedefs_ > kMaxTypedefs)
    refuse(token, "the source has more than %0 typedefs", kMaxTypedefs);
}

// An upper bound on the depth of the syntax tree: a + b + c is as deep as a + (b + c).
void SourceGuard::measureNesting(const clang::Token& token) {
  if (std::exchange(afterStatement_, false) && token.isNot(tok::kw_else)) depth_ = brackets_.back().depth;
  const tok::TokenKind previous = std::exchange(previous_, token.getKind());
  if (previous == tok::r_square) weighDimensions(token);
  if (token.is(tok::identifier) || token.isLiteral()) return;

  depth_ += nestingWeight(previous, token);
  const Bracket outer = brackets_.back();
  if (token.isOneOf(tok::l_paren, tok::l_square)) {
    brackets_.push_back({depth_, false, outer.isWithinInitializer});
  } else if (token.is(tok::l_brace)) {
    const bool isInitializer = previous == tok::equal || outer.isInitializer;
    brackets_.push_back({depth_, isInitializer, isInitializer});
  } else if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) && brackets_.size() > 1) {
    depth_ = outer.depth;
    afterStatement_ = token.is(tok::r_brace) && !outer.isInitializer;
    brackets_.pop_back();
  } else if (token.is(tok::semi)) {
    afterStatement_ = true;
  } else if (token.is(tok::comma) && outer.isInitializer) {
    depth_ = outer.depth;
  }
}

// Clang goes through an array's dimensions as it does through scopes, but only within one run of subscripts.
void SourceGuard::weighDimensions(const clang::Token& next) {
  unsigned& weight = brackets_.back().dimensionWeight;
  depth_ -= weight;
  weight = next.is(tok::l_square) ? weight + kScopeNesting - 1 : 0;
  depth_ += weight;
}

// Later stages recurse into what the parser reads in a loop, so their need is reckoned from the depth. Macro arguments
// and #if expressions nest before the parser sees them, so theirs is measured.
void SourceGuard::requireStack(const clang::Token& token) {
  const auto used = static_cast<size_t>(stackBottom_ - static_cast<const char*>(__builtin_frame_address(0)));
  if (depth_ * (kCompilerStackBytes / kMaxNesting) <= stackBytes_ && used <= stackBytes_ / 4 * 3) return;
  refuse(token,
         stackBytes_ == kCompilerStackBytes
             ? "operators and statements nest or chain more than %0 deep; split them up"
             : "the process has too little memory left for operators and statements that nest more than %0 deep",
         kMaxNesting * stackBytes_ / kCompilerStackBytes);
}

void SourceGuard::refuse(const clang::Token& token, const char* problem, uint64_t limit) {
  if (stopped_) return;
  clang::DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
  const unsigned id = diagnostics.getDiagnosticIDs()->getCustomDiagID(clang::DiagnosticIDs::Fatal, problem);
  diagnostics.Report(token.getLocation(), id) << std::to_string(limit);
  stop();
}

void SourceGuard::stop() {
  stopped_ = true;
  // Expansions that are under way end sooner with no macros left to expand.
  for (const auto& [name, state] : preprocessor_.macros(/*IncludeExternalMacros=*/false))
    const_cast<clang::IdentifierInfo*>(name)->setHasMacroDefinition(false);
}

}  // namespace weft::cpu
