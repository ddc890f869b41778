#include "devices/cpu/debug/gdb_registration.hpp"

#include <elf.h>

#include <mutex>
#include <span>

namespace weft::cpu {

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
void placeSections(std::string& object, const std::map<std::string, uint64_t>& addresses) {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(object.data());
  const std::span sections(reinterpret_cast<Elf64_Shdr*>(&object[header->e_shoff]), header->e_shnum);
  const char* names = &object[sections[header->e_shstrndx].sh_offset];
  for (Elf64_Shdr& section : sections)
    if (const auto found = addresses.find(names + section.sh_name);
        found != addresses.end() && (section.sh_flags & SHF_ALLOC))
      section.sh_addr = found->second;
}

}  // namespace

void registerWithGdb(std::string object, const std::map<std::string, uint64_t>& sectionAddresses) {
  placeSections(object, sectionAddresses);
  const std::string& kept = *new std::string(std::move(object));

  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  JitDescriptor& list = __jit_debug_descriptor;
  auto* entry = new JitEntry{list.first, nullptr, kept.data(), kept.size()};
  if (list.first) list.first->previous = entry;
  list.first = list.relevant = entry;
  list.action = kRegister;
  __jit_debug_register_code();
}

}  // namespace weft::cpu
