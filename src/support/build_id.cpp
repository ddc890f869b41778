#include "support/build_id.hpp"

#include <link.h>

#include <bit>
#include <boost/algorithm/hex.hpp>
#include <boost/align/align_up.hpp>
#include <span>
#include <string_view>

namespace weft {
namespace {

using boost::alignment::align_up;

std::string_view findIdAmongNotes(const char* next, const ElfW(Phdr) & segment) {
  for (const char* end = next + segment.p_memsz; next < end;) {
    const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(next);
    const std::string_view owner(next + sizeof *note, note->n_namesz);
    const char* value = next + align_up(sizeof *note + note->n_namesz, segment.p_align);
    if (note->n_type == NT_GNU_BUILD_ID && owner.starts_with(ELF_NOTE_GNU)) return {value, note->n_descsz};
    next = value + align_up(size_t{note->n_descsz}, segment.p_align);
  }
  return {};
}

int readFirstObject(dl_phdr_info* object, size_t /*size*/, void* result) {
  for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum))
    if (segment.p_type == PT_NOTE)
      boost::algorithm::hex_lower(
          findIdAmongNotes(std::bit_cast<const char*>(object->dlpi_addr + segment.p_vaddr), segment),
          std::back_inserter(*static_cast<std::string*>(result)));
  return 1;
}

}  // namespace

std::string executableBuildId() {
  std::string id;
  dl_iterate_phdr(readFirstObject, &id);
  return id;
}

}  // namespace weft
