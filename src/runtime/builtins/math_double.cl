// The math built-ins for double.
#define REAL_BITS 64

#include "math_families.h"
