#include "abi/option_words.hpp"

#include <llvm/ADT/StringExtras.h>

namespace weft {
namespace {

using llvm::StringRef;

// Of the constant of one character or escape that `text` starts with, counting its apostrophes; or 0.
size_t characterConstantLength(StringRef text) {
  StringRef rest = text.drop_front();
  if (rest.starts_with('\'')) return 0;
  if (rest.consume_front("\\x"))
    rest = rest.drop_while(llvm::isHexDigit);
  else if (rest.consume_front("\\") && !rest.empty() && llvm::isDigit(rest.front()))
    rest = rest.drop_while(llvm::isDigit);
  else
    rest = rest.substr(1);
  return rest.consume_front("'") ? text.size() - rest.size() : 0;
}

// Whether a space comes before the next apostrophe, such that splitting there would leave a word that is no option.
bool enclosesSpace(StringRef afterApostrophe) {
  const size_t end = afterApostrophe.find('\'');
  if (end == StringRef::npos) return false;
  const StringRef rest =
      afterApostrophe.take_front(end).drop_until([](char c) { return llvm::isSpace(c) || c == '"' || c == '\\'; });
  return !rest.empty() && llvm::isSpace(rest.front()) && !rest.ltrim().starts_with('-');
}

// LLVM's and Boost's splitters drop backslashes within single quotes.
class Splitter {
 public:
  Splitter(StringRef text, Apostrophes apostrophes) : rest_(text), apostrophes_(apostrophes) {}

  llvm::Expected<std::vector<std::string>> split() {
    while (!rest_.empty()) {
      if (rest_.consume_front("\\\n")) continue;
      if (llvm::isSpace(rest_.front()))
        rest_ = rest_.drop_front();
      else if (llvm::Error error = readWord())
        return error;
    }
    return std::move(words_);
  }

 private:
  llvm::Error readWord() {
    word_.clear();
    valueStart_ = StringRef::npos;
    bool apostrophesQuote = apostrophes_ == Apostrophes::AlwaysQuote;
    while (!rest_.empty() && !llvm::isSpace(rest_.front())) {
      const char first = rest_.front();
      if (first == '\'' && !apostrophesQuote) {
        const size_t literal = literalLength();
        take(literal);
        apostrophesQuote = literal == 0;
      } else if (first == '\'' || first == '"') {
        if (!readQuoted(first))
          return llvm::createStringError("the options have a " + llvm::Twine(first) + " that is never closed");
      } else if (!rest_.consume_front("\\\n")) {
        if (first == '\\' && rest_.size() > 1) rest_ = rest_.drop_front();
        take(1);
      }
    }
    words_.push_back(word_);
    return llvm::Error::success();
  }

  bool readQuoted(char quote) {
    rest_ = rest_.drop_front();
    while (!rest_.empty() && rest_.front() != quote) {
      if (quote == '"') {
        if (rest_.consume_front("\\\n")) continue;
        if (rest_.size() > 1 && rest_[0] == '\\' && StringRef("\"\\$`").contains(rest_[1])) rest_ = rest_.drop_front();
      }
      take(1);
    }
    return rest_.consume_front({&quote, 1});
  }

  // How many characters, from the apostrophe that comes next, stand for themselves. None do if it opens a quotation.
  size_t literalLength() const {
    const bool isDefinition = word_.starts_with("-D") || (!words_.empty() && words_.back() == "-D");
    if (isDefinition && valueStart_ != StringRef::npos) {
      if (const size_t length = characterConstantLength(rest_)) return length;
      if (word_.size() == valueStart_) return 0;
    }
    const bool startsOperand = word_.empty() || word_ == "-D" || word_ == "-U" || word_ == "-I";
    return startsOperand || enclosesSpace(rest_.drop_front()) ? 0 : 1;
  }

  void take(size_t length) {
    if (valueStart_ == StringRef::npos && rest_.starts_with('=')) valueStart_ = word_.size() + 1;
    word_ += rest_.take_front(length);
    rest_ = rest_.drop_front(length);
  }

  StringRef rest_;
  Apostrophes apostrophes_;
  std::vector<std::string> words_;
  std::string word_;
  size_t valueStart_ = StringRef::npos;  // just past the word's first `=`
};

}  // namespace

llvm::Expected<std::vector<std::string>> splitOptionWords(StringRef text, Apostrophes apostrophes) {
  return Splitter(text, apostrophes).split();
}

}  // namespace weft
