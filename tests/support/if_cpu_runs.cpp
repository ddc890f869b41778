// Usage: if_cpu_runs LEVEL [COMMAND...]
// Runs the command if this machine can run code for that level of CPU, and else ends with CTest's code for a skipped
// test. It asks the CPU and not Weft, so a level that Weft wrongly refuses is a failure.
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdio>
#include <string_view>

namespace {

bool runs(std::string_view level) {
#if defined(__aarch64__)
  constexpr unsigned long kOfN1 = HWCAP_ATOMICS | HWCAP_FPHP | HWCAP_ASIMDHP | HWCAP_ASIMDDP;
  return level == "generic" || (level == "neoverse-n1" && (getauxval(AT_HWCAP) & kOfN1) == kOfN1);
#else
  return level == "x86-64" || (level == "x86-64-v2" && __builtin_cpu_supports("x86-64-v2")) ||
         (level == "x86-64-v3" && __builtin_cpu_supports("x86-64-v3")) ||
         (level == "x86-64-v4" && __builtin_cpu_supports("x86-64-v4"));
#endif
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  if (argc < 2) {
    std::puts("Usage: if_cpu_runs LEVEL [COMMAND...]");
    return 2;
  }
  if (!runs(argv[1])) {
    std::printf("Skipped: this machine cannot run code for %s.\n", argv[1]);
    return kSkipped;
  }
  if (argc == 2) return 0;
  execv(argv[2], argv + 2);
  std::perror(argv[2]);
  return 1;
}
