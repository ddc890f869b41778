#include "devices/cpu/exec/printf_buffer.hpp"

#include <cstdio>
#include <exception>

#include "abi/device_limits.hpp"
#include "devices/cpu/exec/printf_format.hpp"

namespace weft::cpu {

bool PrintfBuffer::append(std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (text.size() > kPrintfBufferBytes - text_.size()) return false;
  text_ += text;
  return true;
}

void PrintfBuffer::flush() {
  if (text_.empty()) return;
  // Through the application's own stream, so that its output and the kernel's keep their order.
  std::fwrite(text_.data(), 1, text_.size(), stdout);
  std::fflush(stdout);
  std::string().swap(text_);
}

int printFromKernel(PrintfBuffer* output, const char* format, const PrintfArgument* arguments,
                    const uint64_t* values) noexcept {
  if (!format) return -1;
  try {
    const FormattedText result = formatPrintf(format, arguments, values, kPrintfBufferBytes);
    return output->append(result.text) && result.valid ? 0 : -1;
  } catch (const std::exception&) {
    return -1;  // out of memory
  }
}

}  // namespace weft::cpu
