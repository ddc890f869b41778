// replay_NAME MUTATIONS: runs a fuzz target without libFuzzer, on its samples and on seeded damage to them.
#include <cstdio>
#include <random>

#include "fuzz/target.hpp"

namespace weft::fuzz {
namespace {

std::string damaged(std::string bytes, std::mt19937& random) {
  for (unsigned edits = 1 + random() % 2; edits > 0 && !bytes.empty(); --edits) {
    const size_t at = random() % bytes.size();
    const size_t length = 1 + random() % 8;
    switch (random() % 8) {
      case 0: bytes.resize(at); break;
      case 1: bytes.insert(at, bytes.substr(random() % bytes.size(), length)); break;
      case 2: bytes.replace(at, length, length, '\xff'); break;
      case 3: bytes.replace(at, length, length, '\0'); break;
      default: bytes[at] ^= 1 << (length - 1); break;
    }
  }
  return bytes;
}

int replay(unsigned mutations) {
  const std::vector<Sample> all = samples();
  int status = 0;
  for (const Sample& sample : all) {
    std::fprintf(stderr, "%s\n", sample.name);
    if (accepts(sample.input) == sample.isAccepted) continue;
    std::fprintf(stderr, "  was wrongly %s\n", sample.isAccepted ? "refused" : "accepted");
    status = 1;
  }
  std::mt19937 random(1);
  unsigned accepted = 0;
  for (unsigned count = 0; count < mutations; ++count)
    accepted += accepts(damaged(all[count % all.size()].input, random));
  std::fprintf(stderr, "%u of %u damaged samples were accepted\n", accepted, mutations);
  return status;
}

}  // namespace
}  // namespace weft::fuzz

int main(int argc, char** argv) try {
  return weft::fuzz::replay(argc > 1 ? std::stoul(argv[1]) : 0);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
