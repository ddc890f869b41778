// One load or store of exactly a vector's components, aligned only as one component is. weft-pack writes the bodies.
#pragma once

#include "overloads.h"

#define LOAD_PACKED(space, V, address) __weft_load_packed((const space V*)(address))
#define STORE_PACKED(space, V, address, value) __weft_store_packed((space V*)(address), value)

#define DECLARE_PACKED_LOAD(space, V) BUILTIN V __weft_load_packed(const space V* address);
#define DECLARE_PACKED_STORE(space, V) BUILTIN void __weft_store_packed(space V* address, V value);
#define DECLARE_PACKED_WIDTH(N, T) EACH_SPACE(DECLARE_PACKED_LOAD, T##N) EACH_WRITABLE_SPACE(DECLARE_PACKED_STORE, T##N)
#define DECLARE_PACKED(T, U, BITS) EACH_VECTOR_WIDTH(DECLARE_PACKED_WIDTH, T)
EACH_TYPE(DECLARE_PACKED)
FOR_HALF(DECLARE_PACKED)
