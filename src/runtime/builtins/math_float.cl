// The math built-ins for float.
#define REAL_BITS 32

#include "math_families.h"
#include "math_native.h"
