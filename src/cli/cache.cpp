#include <cstdio>

#include "cli/cache_folder.hpp"
#include "cli/commands.hpp"
#include "cli/table.hpp"

namespace weft::cli {
namespace {

int cache(const Invocation& invocation) {
  if (invocation.has("clear")) std::printf("Removed %s.\n", counted(clearCache(), "entry", "entries").c_str());
  std::puts(describeCache().c_str());
  return 0;
}

}  // namespace

constexpr Command kCache{
    .name = "cache",
    .summary = "Show or clear the kernel cache",
    .description = "Prints where compiled programs and kernels are kept, and how many. WEFT_CACHE names the folder.\n",
    .options = {{"clear", nullptr, "Remove every entry, and no other file"}},
    .examples = {{"weft cache --clear", "Make the next run compile everything again"}},
    .run = cache};

}  // namespace weft::cli
