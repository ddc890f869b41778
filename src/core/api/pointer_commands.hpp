// What SVM and unified shared memory do alike with a range of addresses.
#pragma once

#include "core/api/enqueue.hpp"

namespace weft::api {

// Fails with CL_INVALID_VALUE if the pointer is null, or the range runs past the end of an allocation.
Strided checkedRegion(const void* pointer, size_t bytes, const char* name);

// These check their arguments, and are null for 0 bytes.
std::unique_ptr<Command> makePointerCopy(const Enqueue& enqueue, void* target, const void* source, size_t size);
std::unique_ptr<Command> makePointerFill(const Enqueue& enqueue, void* target, const void* pattern, size_t patternSize,
                                         size_t size);

}  // namespace weft::api
