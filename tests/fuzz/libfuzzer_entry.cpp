#include <cstdint>
#include <filesystem>

#include "fuzz/support.hpp"
#include "fuzz/target.hpp"

// Puts the samples into the corpus, if the last argument is one.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  // Making them also loads the library, whose counters libFuzzer must know before it starts.
  for (const weft::fuzz::Sample& sample : weft::fuzz::samples())
    if (is_directory(corpus)) weft::fuzz::writeBytes(corpus / sample.name, sample.input);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  weft::fuzz::accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
