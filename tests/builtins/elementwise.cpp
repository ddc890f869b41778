#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "elementwise.hpp"
#include "support/session.hpp"

namespace weft::test {
namespace {

constexpr size_t kItems = 400;
constexpr size_t kMostComponents = 16;
constexpr size_t kSlotBytes = kItems * kMostComponents * sizeof(double);
constexpr size_t kCasesPerKernel = 24;

struct Run {
  const Case* subject;
  size_t components;

  size_t componentsOf(size_t argument) const {
    return subject->staysScalar.find(static_cast<char>('a' + argument)) == std::string::npos ? components : 1;
  }
};

// One buffer with a slot of sample values for each type and argument position.
class Inputs {
 public:
  struct Slot {
    size_t offset;
    std::vector<Number> values;
  };

  const Slot& slot(const Type& type, size_t position) {
    const auto [entry, isNew] = slots_.try_emplace({type.name, position});
    Slot& slot = entry->second;
    if (isNew) {
      slot = {bytes_.size(), sampleValues(type, position, kItems * kMostComponents)};
      bytes_.resize(bytes_.size() + kSlotBytes);
      for (size_t i = 0; i < slot.values.size(); ++i)
        type.write(slot.values[i], &bytes_[slot.offset + i * type.bytes()]);
    }
    return slot;
  }

  const std::vector<unsigned char>& bytes() const { return bytes_; }

 private:
  std::map<std::pair<std::string, size_t>, Slot> slots_;
  std::vector<unsigned char> bytes_;
};

std::string suffix(size_t components) { return components == 1 ? "" : std::to_string(components); }

std::string address(const Type& type, const std::string& buffer, size_t offset) {
  return "(global " + std::string(type.name) + "*)(" + buffer + " + " + std::to_string(offset) + ")";
}

std::string statement(const Run& run, Inputs& inputs, size_t outputOffset) {
  const Case& subject = *run.subject;
  std::string text = "{\n";
  for (size_t i = 0; i < subject.arguments.size(); ++i) {
    const Type& type = subject.arguments[i];
    const std::string load = subject.widensHalves      ? "float$ #x = vload_half$(i, #p);\n"
                             : run.componentsOf(i) > 1 ? "#T$ #x = vload$(i, #p);\n"
                                                       : "#T #x = (#p)[i];\n";
    text += substitute(load, {{"#T", type.name},
                              {"#x", {static_cast<char>('a' + i)}},
                              {"#p", address(type, "in", inputs.slot(type, i).offset)}});
  }
  const std::string output = address(subject.result, "out", outputOffset);
  text += run.components == 1 && subject.store == "vstore$"
              ? "(" + output + ")[i] = " + subject.expression
              : subject.store + "(" + subject.expression + ", i, " + output + ")";
  return substitute(text + ";\n}\n", {{"$", suffix(run.components)}});
}

bool matches(const Type& type, Number actual, const Expected& expected) {
  if (std::isnan(expected.value)) return std::isnan(actual);
  if (expected.tolerance > 0 && std::isfinite(expected.value))
    return std::fabs(actual - expected.value) <= expected.tolerance;
  return actual == expected.value && (!type.isReal() || std::signbit(actual) == std::signbit(expected.value));
}

void verify(const Run& run, Inputs& inputs, const unsigned char* output) {
  const Case& subject = *run.subject;
  std::string title = subject.store + " of " + subject.expression + " on";
  const Number* columns[3] = {};
  size_t repeats[3] = {};
  for (size_t i = 0; i < subject.arguments.size(); ++i) {
    columns[i] = inputs.slot(subject.arguments[i], i).values.data();
    repeats[i] = run.components / run.componentsOf(i);
    title += " " + (subject.arguments[i].name + suffix(run.componentsOf(i)));
  }

  size_t checked = 0;
  for (size_t element = 0; element < kItems * run.components; ++element) {
    const auto operand = [&](size_t i) { return columns[i] ? columns[i][element / repeats[i]] : 0; };
    const Operands operands{operand(0), operand(1), operand(2)};
    const std::optional<Expected> expected = subject.reference(operands);
    if (!expected) continue;
    ++checked;
    const Number actual = subject.result.read(output + element * subject.result.bytes());
    if (matches(subject.result, actual, *expected)) continue;
    FAIL() << title << ": a = " << show(operands.a) << ", b = " << show(operands.b) << ", c = " << show(operands.c)
           << " gave " << show(actual) << ", not " << show(expected->value);
  }
  EXPECT_GT(checked, kItems / 20) << title << " was hardly tested";
}

void expectRuns(std::span<const Run> runs, const std::string& options = "") {
  static Inputs inputs;
  const Session session;
  for (size_t first = 0; first < runs.size(); first += kCasesPerKernel) {
    const auto batch = runs.subspan(first, std::min(kCasesPerKernel, runs.size() - first));
    std::string source = "kernel void k(global uchar* in, global uchar* out) {\nsize_t i = get_global_id(0);\n";
    for (size_t i = 0; i < batch.size(); ++i) source += statement(batch[i], inputs, i * kSlotBytes);
    std::vector<unsigned char> output(batch.size() * kSlotBytes);
    session.run(Session::kernel(session.build(source + "}", options)), {{kItems}}, inputs.bytes(), output);
    for (size_t i = 0; i < batch.size(); ++i) verify(batch[i], inputs, &output[i * kSlotBytes]);
  }
}

}  // namespace

void expectOnScalars(const std::vector<Case>& cases, const std::string& options) {
  std::vector<Run> runs;
  runs.reserve(cases.size());
  for (const Case& subject : cases) runs.push_back({&subject, 1});
  expectRuns(runs, options);
}

void expectOnVectors(const std::vector<Case>& cases) {
  // Seven turns, so that a table with two, four, five or eight rows a type does not give a function always one size.
  constexpr size_t kTurns[] = {2, 3, 4, 8, 2, 3, 16};
  std::vector<Run> runs;
  runs.reserve(cases.size());
  for (const Case& subject : cases) runs.push_back({&subject, kTurns[runs.size() % std::size(kTurns)]});
  std::ranges::sort(runs, {}, &Run::components);
  expectRuns(runs);
}

std::string substitute(std::string text, std::initializer_list<std::pair<std::string, std::string>> replacements) {
  for (const auto& [key, value] : replacements)
    for (size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + value.size()))
      text.replace(at, key.size(), value);
  return text;
}

}  // namespace weft::test
