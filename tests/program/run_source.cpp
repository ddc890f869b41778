// Usage: run_source FILE OPTIONS [GROUP_SIZE...]
// Runs `kernel void k(global int* out)` as one work-group of each size, or of size 1, and prints out[0] each time.
#include <cstdio>
#include <fstream>
#include <sstream>

#include "support/session.hpp"

int main(int count, char** arguments) try {
  using namespace weft::test;
  if (count < 3) return 2;
  std::ostringstream source;
  source << std::ifstream(arguments[1], std::ios::binary).rdbuf();
  std::vector<std::string> sizes(arguments + 3, arguments + count);
  if (sizes.empty()) sizes.emplace_back("1");

  const Session session;
  const Owned<cl_kernel> kernel = Session::kernel(session.build(source.str(), arguments[2]));
  for (const std::string& text : sizes) {
    const size_t size = std::stoul(text);
    std::vector<cl_int> out(size);
    session.run(kernel, {{size}, {size}}, out);
    std::printf("result %d\n", out[0]);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
