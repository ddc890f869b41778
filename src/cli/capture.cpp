#include <sys/stat.h>

#include <cstdlib>
#include <fstream>

#include "cli/captures.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/installation.hpp"
#include "cli/process.hpp"
#include "cli/table.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

// The library renames a finished capture into place, which gives the path another file. 0 if it has none.
ino_t fileAt(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return 0;
  if (!S_ISREG(status.st_mode)) throw std::runtime_error("cannot write " + path + ": it is not a regular file");
  return status.st_ino;
}

int captureAll(const Invocation& invocation) {
  if (invocation.has("launch")) throw UsageError("--all and --launch exclude each other");
  const std::string folder = invocation.value("output", "launches");
  makeFolder(folder);
  if (!capturesIn(folder).empty())
    throw std::runtime_error(folder + " has captures already; remove them, or name another folder with --output");
  requireWritable(folder + "/000001.weft");
  setenv("WEFT_CAPTURE_ALL", absolutePath(folder).c_str(), 1);
  prepareForApplication();
  const Ending ending = superviseProgram(invocation.operands());
  const size_t saved = capturesIn(folder).size();
  std::fprintf(stderr, "weft capture: saved %s to %s\n", counted(saved, "launch", "launches").c_str(), folder.c_str());
  return saved == 0 && ending.succeeded() ? EXIT_FAILURE : ending.passOn();
}

int capture(const Invocation& invocation) {
  if (invocation.has("all")) return captureAll(invocation);
  const std::string path = invocation.value("output", "launch.weft");
  requireWritable(path);
  const ino_t earlier = fileAt(path);
  const std::ifstream keptOpen(path);  // or a new file might get its number
  setenv("WEFT_CAPTURE", absolutePath(path).c_str(), 1);
  prepareForApplication();
  const Ending ending = superviseProgram(invocation.operands());

  const std::string launch = concat("launch ", invocation.value("launch", "1"),
                                    invocation.has("kernel") ? " of kernel " : "", invocation.value("kernel"));
  if (fileAt(path) != earlier) {
    std::fprintf(stderr, "weft capture: saved %s to %s\n", launch.c_str(), path.c_str());
    return ending.passOn();
  }
  std::fprintf(stderr, "weft capture: %s was not saved; `weft profile` lists the launches that the application makes\n",
               launch.c_str());
  return ending.succeeded() ? EXIT_FAILURE : ending.passOn();
}

}  // namespace

constexpr Command kCapture{
    .name = "capture",
    .operands = kApplication,
    .summary = "Save one launch of an application, or all of them",
    .description =
        "Runs APP and saves one launch, just before it starts: the source, build options, range, arguments\n"
        "and memory. `weft replay` runs the file. The exit status is 1 if APP succeeds without that launch.\n",
    .options = {{"kernel", "NAME", "Count only the launches of this kernel", "WEFT_CAPTURE_KERNEL", 'k'},
                {"launch", "N", "Save the Nth launch; the first by default", "WEFT_CAPTURE_LAUNCH", 'n'},
                {"all", nullptr, "Save every launch, into the folder `launches`"},
                {"output", "PATH", "Write this file, or with --all this folder, instead", nullptr, 'o'}},
    .takesDeviceOptions = true,
    .examples = {{"weft capture -- ./app", "Save the first launch as launch.weft"},
                 {"weft capture -k blur -n 30 -o blur.weft -- ./app in.mp4", "Save the 30th launch of blur"},
                 {"weft capture --all -o good -- ./app", "Save a whole run, for `weft diff`"}},
    .run = capture};

}  // namespace weft::cli
