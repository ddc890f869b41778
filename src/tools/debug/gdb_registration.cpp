#include "tools/debug/gdb_registration.hpp"

#include <elf.h>

#include <list>
#include <mutex>
#include <span>

namespace weft::debug {

// gdb fixes these layouts and names. It keeps a breakpoint in the function, and reads the descriptor when that is hit.
struct JitEntry {
  JitEntry* next;
  JitEntry* previous;
  const char* object;
  uint64_t bytes;
};

struct JitDescriptor {
  uint32_t version;
  uint32_t action;
  JitEntry* relevant;
  JitEntry* first;
};

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
[[gnu::visibility("default")]] JitDescriptor __jit_debug_descriptor{.version = 1};
[[gnu::visibility("default"), gnu::noinline]] void __jit_debug_register_code() { asm volatile("" ::: "memory"); }
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

constexpr uint32_t kRegister = 1;

// gdb relocates the debug information by the addresses in the section headers.
std::string withSectionsPlaced(const CodeImage& image, const std::byte* start) {
  std::string object = image.object;
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(object.data());
  const std::span sections(reinterpret_cast<Elf64_Shdr*>(&object[header->e_shoff]), header->e_shnum);
  const char* names = &object[sections[header->e_shstrndx].sh_offset];
  for (Elf64_Shdr& section : sections)
    for (const CodeImage::Section& placed : image.sections)
      if (placed.name == names + section.sh_name) section.sh_addr = reinterpret_cast<uintptr_t>(start + placed.offset);
  return object;
}

struct Registration {
  std::string object;
  std::shared_ptr<const std::byte> code;
  JitEntry entry;
};

}  // namespace

void registerWithGdb(const CodeImage& image, std::shared_ptr<const std::byte> start) {
  static std::mutex mutex;
  static std::list<Registration> registrations;
  const std::lock_guard lock(mutex);
  Registration& added = registrations.emplace_back(withSectionsPlaced(image, start.get()), std::move(start));
  JitDescriptor& list = __jit_debug_descriptor;
  added.entry = {list.first, nullptr, added.object.data(), added.object.size()};
  if (list.first) list.first->previous = &added.entry;
  list.first = list.relevant = &added.entry;
  list.action = kRegister;
  __jit_debug_register_code();
}

}  // namespace weft::debug
