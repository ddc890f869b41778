#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "abi/printf_abi.hpp"

namespace weft::cpu {

// What one launch prints. It allocates nothing until a work-item calls printf.
class PrintfBuffer {
 public:
  // Keeps all of the text, or none if that would pass kPrintfBufferBytes. Any thread may call it.
  bool append(std::string_view text);

  // Writes the text to standard output and forgets it. Call it when no work-item is running.
  void flush();

 private:
  std::mutex mutex_;
  std::string text_;
};

// kPrintfSymbol. Returns 0, or -1 if the buffer is full or the format does not fit the arguments.
int printFromKernel(PrintfBuffer* output, const char* format, const PrintfArgument* arguments,
                    const uint64_t* values) noexcept;

}  // namespace weft::cpu
