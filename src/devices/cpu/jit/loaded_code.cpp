#include "devices/cpu/jit/loaded_code.hpp"

#include <sys/mman.h>

#include <boost/align/align_up.hpp>
#include <charconv>
#include <cstring>
#include <system_error>

#include "abi/program_contents.hpp"
#include "core/error.hpp"
#include "devices/cpu/jit/host_symbols.hpp"
#include "support/host_resources.hpp"
#include "support/own_file.hpp"

namespace weft::cpu {
namespace {

[[noreturn]] void failTo(const char* action) {
  fail(CL_OUT_OF_RESOURCES, "cannot ", action, ": ", std::generic_category().message(errno));
}

const void* findSymbol(std::string_view name, const std::byte* programVariables) {
  if (!name.starts_with(kVariableSymbol)) return findHostSymbol(name);
  uint64_t offset = 0;
  std::from_chars(name.begin() + kVariableSymbol.size(), name.end(), offset);
  return programVariables ? programVariables + offset : nullptr;
}

void fillInPointers(const CodeImage& image, std::byte* start, const std::byte* programVariables) {
  for (const CodeImage::Pointer& pointer : image.pointers) {
    const void* base = pointer.symbol.empty() ? start : findSymbol(pointer.symbol, programVariables);
    if (!base) fail(CL_OUT_OF_RESOURCES, "the code needs '", pointer.symbol, "', which kernels cannot use");
    const uintptr_t address = reinterpret_cast<uintptr_t>(base) + pointer.addend;
    std::memcpy(start + pointer.offset, &address, sizeof address);
  }
}

// Under MemoryDenyWriteExecute no memory may become executable, but a file may be mapped so.
bool replaceByExecutableFile(std::byte* start, size_t bytes) {
  const OwnFile file(memfd_create("weft-kernel", MFD_CLOEXEC));
  return file.write({reinterpret_cast<const char*>(start), bytes}) &&
         mmap(start, bytes, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file.descriptor(), 0) != MAP_FAILED;
}

}  // namespace

std::shared_ptr<const std::byte> loadCode(const CodeImage& image, const std::byte* programVariables) {
  // The system's pages may be larger than the image's, and its writable part must start one.
  const size_t executableBytes = boost::alignment::align_up(image.executableBytes, pageBytes());
  const size_t padding = executableBytes - image.executableBytes;
  const size_t bytes = padding + image.bytes.size();
  void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (mapped == MAP_FAILED) failTo("find room for a kernel's code");
  const std::shared_ptr<std::byte> pages(static_cast<std::byte*>(mapped), [bytes](void* own) { munmap(own, bytes); });
  std::byte* start = pages.get() + padding;
  auto* code = reinterpret_cast<char*>(start);
  image.bytes.copy(code, image.bytes.size());
  fillInPointers(image, start, programVariables);
  if (mprotect(mapped, executableBytes, PROT_READ | PROT_EXEC) != 0 &&
      !replaceByExecutableFile(pages.get(), executableBytes))
    failTo("make a kernel's code executable");
  __builtin___clear_cache(code, code + image.executableBytes);
  return {pages, start};
}

}  // namespace weft::cpu
