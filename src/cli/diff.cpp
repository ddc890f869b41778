#include <algorithm>
#include <charconv>
#include <filesystem>

#include "cli/captures.hpp"
#include "cli/commands.hpp"
#include "cli/comparison.hpp"
#include "cli/elements.hpp"
#include "cli/table.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

Words launchesOf(const std::string& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  Words launches = capturesIn(path);
  if (launches.empty()) throw std::runtime_error(path + " has no captures; `weft capture --all` makes them");
  return launches;
}

double toleranceOf(const Invocation& invocation) {
  const std::string text = invocation.value("tolerance", "0");
  double tolerance = -1;
  if (std::from_chars(text.data(), text.data() + text.size(), tolerance).ptr != text.data() + text.size() ||
      !(tolerance >= 0))
    throw UsageError("--tolerance " + text + " is not valid: give a number such as 1e-5");
  return tolerance;
}

void say(const std::string& line) { std::puts(printable(line).c_str()); }

// One launch of each run.
class Pair {
 public:
  Pair(const Invocation& invocation, const std::string& path, const std::string& otherPath, size_t number)
      : invocation_(invocation), files_{CaptureFile(path), CaptureFile(otherPath)}, number_(number) {}

  // Says how, if they differ.
  bool differs() const {
    const Capture& a = files_[0].capture;
    const Capture& b = files_[1].capture;
    if (a.kernel != b.kernel || a.globalSize != b.globalSize || a.globalOffset != b.globalOffset ||
        inputs_[0].size() != inputs_[1].size())
      return part(
          concat(onEachSide(concat(a.kernel, " on ", describeRange(a)), concat(b.kernel, " on ", describeRange(b)))));
    for (size_t index = 0; index < inputs_[0].size(); ++index)
      if (hasMemory(0, index) != hasMemory(1, index) ||
          (hasMemory(0, index) && !areAlike(side(0, index), side(1, index))))
        return part(concat('`', inputs_[0][index].name, "` has another size or format in each"));

    // What was different before the launch does not matter if nothing is left of it, as in an output.
    const Moment moment = a.hasEnded && b.hasEnded ? Moment::After : Moment::Before;
    constexpr const char* kBefore = "is different before it starts, so the cause lies with the host or a copy";
    std::optional<std::pair<size_t, Difference>> result;
    std::optional<std::pair<size_t, Difference>> updated;
    for (size_t index = 0; index < inputs_[0].size(); ++index) {
      std::optional<Difference> last = compareAt(index, moment);
      if (!last) continue;
      std::optional<Difference> first = compareAt(index, Moment::Before);
      if (first && !wasChanged(side(0, index))) return show(index, *first, kBefore);
      if (first && !updated) updated.emplace(index, std::move(*first));
      if (!result) result.emplace(index, std::move(*last));
    }
    if (updated && isSameCall()) return show(updated->first, updated->second, kBefore);
    if (result) return show(result->first, result->second, "is different once it has run");
    return a.hasEnded != b.hasEnded && part(concat("it did not end in ", invocation_.operands()[a.hasEnded]));
  }

 private:
  Side side(size_t run, size_t index) const { return {files_[run].capture, inputs_[run][index]}; }
  bool isSameCall() const {
    return files_[0].capture.program == files_[1].capture.program &&
           std::ranges::equal(inputs_[0], inputs_[1], [](const CapturedArgument& a, const CapturedArgument& b) {
             return a.bytes == b.bytes && a.samplerProperties == b.samplerProperties;
           });
  }
  bool hasMemory(size_t run, size_t index) const { return inputs_[run][index].memory != kNoMemory; }

  std::optional<Difference> compareAt(size_t index, Moment moment) const {
    return hasMemory(0, index) ? compare(side(0, index), side(1, index), moment, toleranceOf(invocation_))
                               : std::nullopt;
  }

  std::string onEachSide(const std::string& one, const std::string& other) const {
    return concat(one, " in ", invocation_.operands()[0], ", and ", other, " in ", invocation_.operands()[1]);
  }

  bool part(const std::string& how) const {
    say(concat("The runs part at launch ", number_, ", of kernel ", files_[0].capture.kernel, ": ", how, '.'));
    return true;
  }

  bool show(size_t index, const Difference& difference, const char* when) const {
    part(concat('`', inputs_[0][index].name, "` ", when));
    say(concat("  The first difference is at ", difference.place, ": ",
               onEachSide(difference.values[0], difference.values[1]), '.'));
    const auto largest = static_cast<float>(difference.largest);
    say(concat(
        "  ", difference.count, " of ", difference.elements, " differ",
        largest != 0 ? ", by up to " + elementTypeOf("float").scalar.show(reinterpret_cast<const char*>(&largest)) : "",
        '.'));
    for (size_t other = 0; other < inputs_[0].size(); ++other) {
      const CapturedArgument& a = inputs_[0][other];
      const CapturedArgument& b = inputs_[1][other];
      if (a.kind == CapturedArgument::Kind::Value && a.bytes != b.bytes)
        say(concat("  Argument `", a.name, "` is ", onEachSide(describeValue(a), describeValue(b)), '.'));
      else if (a.bytes != b.bytes || a.samplerProperties != b.samplerProperties)
        say(concat("  Sampler `", a.name, "` has other settings in each."));
    }
    if (files_[0].capture.program != files_[1].capture.program)
      say("  The programs' sources or options are not the same.");
    const std::string picture = invocation_.value("output", "weft-diff.png");
    pictureOf(difference).savePng(picture);
    say(concat("  ", picture, " shows where."));
    return true;
  }

  const Invocation& invocation_;
  std::array<CaptureFile, 2> files_;
  std::array<std::vector<CapturedArgument>, 2> inputs_{inputsOf(files_[0].capture), inputsOf(files_[1].capture)};
  size_t number_;
};

int diff(const Invocation& invocation) {
  toleranceOf(invocation);
  const Words& names = invocation.operands();
  const std::array runs{launchesOf(names[0]), launchesOf(names[1])};
  const size_t common = std::min(runs[0].size(), runs[1].size());
  for (size_t index = 0; index < common; ++index)
    if (Pair(invocation, runs[0][index], runs[1][index], index + 1).differs()) return EXIT_FAILURE;
  if (runs[0].size() == runs[1].size()) {
    say(concat("The runs agree in ", common == 1 ? "their" : "all", ' ', counted(common, "launch", "launches"), '.'));
    return EXIT_SUCCESS;
  }
  say(concat("The runs part after launch ", common, ", which is the last of ", names[runs[1].size() == common], '.'));
  return EXIT_FAILURE;
}

}  // namespace

constexpr Command kDiff{
    .name = "diff",
    .operands = "A B",
    .summary = "Find the first launch and element where two runs part",
    .description =
        "Compares two folders of `weft capture --all`, or two captures, launch by launch. It draws the first\n"
        "difference, and the exit status is then 1.\n",
    .options = {{"tolerance", "X", "Let numbers differ by X times the larger, or by X"},
                {"output", "FILE", "Draw FILE instead of weft-diff.png", nullptr, 'o'}},
    .examples = {{"weft diff good bad", "Find the launch that goes wrong"},
                 {"weft diff --tolerance 1e-5 exact fast", "The same, apart from rounding"}},
    .run = diff};

}  // namespace weft::cli
