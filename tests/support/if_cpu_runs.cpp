// Usage: if_cpu_runs LEVEL [COMMAND...]
// Runs the command if this machine can run code for the x86-64 level, and else ends with CTest's code for a skipped
// test. It asks the CPU and not Weft, so a level that Weft wrongly refuses is a failure.
#include <unistd.h>

#include <cstdio>
#include <map>
#include <string>

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  const std::map<std::string, bool> runs = {{"x86-64", true},
                                            {"x86-64-v2", __builtin_cpu_supports("x86-64-v2")},
                                            {"x86-64-v3", __builtin_cpu_supports("x86-64-v3")},
                                            {"x86-64-v4", __builtin_cpu_supports("x86-64-v4")}};
  if (argc < 2 || !runs.contains(argv[1])) {
    std::puts("Usage: if_cpu_runs x86-64[-v2|-v3|-v4] [COMMAND...]");
    return 2;
  }
  if (!runs.at(argv[1])) {
    std::printf("Skipped: this machine cannot run code for %s.\n", argv[1]);
    return kSkipped;
  }
  if (argc == 2) return 0;
  execv(argv[2], argv + 2);
  std::perror(argv[2]);
  return 1;
}
