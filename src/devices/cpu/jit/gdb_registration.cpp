#include "devices/cpu/jit/gdb_registration.hpp"

#include <elf.h>

#include <mutex>
#include <span>
#include <utility>

#include "support/sync.hpp"
#include "support/text.hpp"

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
extern const Elf64_Ehdr __ehdr_start;  // this library's own, which the linker defines
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

constexpr uint32_t kRegister = 1;
constexpr uint32_t kUnregister = 2;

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

// An object file with one symbol, and no bytes of the code.
std::string stubFor(const CodeImage& image, const std::byte* start, std::string_view kernel) {
  constexpr std::string_view kSectionNames("\0.text\0.symtab\0.strtab\0", 23);
  enum Section : uint8_t { kText = 1, kSymbols, kNames, kSections };
  struct Stub {
    Elf64_Ehdr header;
    std::array<Elf64_Shdr, kSections> sections;
    std::array<Elf64_Sym, 2> symbols;
  } stub{__ehdr_start};
  const std::string names = concat(kSectionNames, kernel, '\0');
  const auto nameOf = [&](const char* section) { return static_cast<Elf64_Word>(kSectionNames.find(section)); };
  stub.header.e_type = ET_REL;
  stub.header.e_entry = stub.header.e_phoff = stub.header.e_phnum = 0;
  stub.header.e_shoff = offsetof(Stub, sections);
  stub.header.e_shnum = kSections;
  stub.header.e_shstrndx = kNames;
  stub.sections[kText] = {
      nameOf(".text"),      SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR, reinterpret_cast<uintptr_t>(start), 0,
      image.executableBytes};
  stub.sections[kSymbols] = {nameOf(".symtab"),   SHT_SYMTAB, 0, 0, offsetof(Stub, symbols),
                             sizeof stub.symbols, kNames,     1, 8, sizeof(Elf64_Sym)};
  stub.sections[kNames] = {nameOf(".strtab"), SHT_STRTAB, 0, 0, sizeof stub, names.size()};
  stub.symbols[1] = {kSectionNames.size(), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, kText, 0, image.executableBytes};
  return std::string(reinterpret_cast<const char*>(&stub), sizeof stub) + names;
}

constinit SpinLock listLock;

void announce(JitEntry& entry, uint32_t action) {
  __jit_debug_descriptor.relevant = &entry;
  __jit_debug_descriptor.action = action;
  __jit_debug_register_code();
}

class Registration {
 public:
  Registration(std::string object, std::shared_ptr<const std::byte> code)
      : object_(std::move(object)), code_(std::move(code)) {
    const std::lock_guard lock(listLock);
    entry_ = {std::exchange(__jit_debug_descriptor.first, &entry_), nullptr, object_.data(), object_.size()};
    if (entry_.next) entry_.next->previous = &entry_;
    announce(entry_, kRegister);
  }
  Registration(const Registration&) = delete;
  ~Registration() {
    const std::lock_guard lock(listLock);
    (entry_.previous ? entry_.previous->next : __jit_debug_descriptor.first) = entry_.next;
    if (entry_.next) entry_.next->previous = entry_.previous;
    announce(entry_, kUnregister);
  }

 private:
  std::string object_;
  std::shared_ptr<const std::byte> code_;
  JitEntry entry_{};
};

}  // namespace

std::shared_ptr<const void> registerWithGdb(const CodeImage& image, std::shared_ptr<const std::byte> start,
                                            std::string_view kernel) {
  const std::byte* address = start.get();
  if (image.object.empty()) return std::make_shared<Registration>(stubFor(image, address, kernel), std::move(start));
  return {new Registration(withSectionsPlaced(image, address), std::move(start)), [](const void* /*kept*/) {}};
}

}  // namespace weft::cpu
