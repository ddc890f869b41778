#include "runtime/builtins/bitcode_archive.hpp"

asm(".pushsection .rodata.weft_builtins, \"a\"\n"
    ".balign 8\n"
    "weftBuiltinArchive:\n"
    ".incbin \"" WEFT_BUILTIN_ARCHIVE
    "\"\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const char weftBuiltinArchive[];

namespace weft::builtins {

Archive embeddedArchive() { return Archive(weftBuiltinArchive); }

}  // namespace weft::builtins
