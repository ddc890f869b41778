#include "devices/cpu/common/build_id.hpp"

#include <elf.h>
#include <llvm/Support/MathExtras.h>

#include <span>

// The linker puts this symbol on the header of the file that it is making, which is mapped with the rest.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[];  // NOLINT(bugprone-reserved-identifier)

namespace weft::cpu {
namespace {

std::string_view findIdAmongNotes(const Elf64_Phdr& segment) {
  const char* next = __ehdr_start + segment.p_vaddr;
  for (const char* end = next + segment.p_memsz; next < end;) {
    const auto* note = reinterpret_cast<const Elf64_Nhdr*>(next);
    const std::string_view owner(next + sizeof *note, note->n_namesz);
    const char* value = next + llvm::alignTo(sizeof *note + note->n_namesz, segment.p_align);
    if (note->n_type == NT_GNU_BUILD_ID && owner.starts_with(ELF_NOTE_GNU)) return {value, note->n_descsz};
    next = value + llvm::alignTo(note->n_descsz, segment.p_align);
  }
  return {};
}

}  // namespace

std::string_view buildId() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(__ehdr_start);
  const std::span segments(reinterpret_cast<const Elf64_Phdr*>(__ehdr_start + header->e_phoff), header->e_phnum);
  for (const Elf64_Phdr& segment : segments)
    if (segment.p_type == PT_NOTE)
      if (const std::string_view id = findIdAmongNotes(segment); !id.empty()) return id;
  return {};
}

}  // namespace weft::cpu
