// Directed rounding without a change of the CPU's mode: round to nearest, then step to the neighbour if that went the
// wrong way. Neighbouring floating-point numbers of one sign have neighbouring bit patterns.
#pragma once

// What to add to the bits of the nearest value, given its sign and on which side of the exact value it lies.
static inline int correction_rtz(bool negative, bool above, bool below) { return -(int)(negative ? below : above); }
static inline int correction_rtp(bool negative, bool above, bool below) { return below ? (negative ? -1 : 1) : 0; }
static inline int correction_rtn(bool negative, bool above, bool below) { return above ? (negative ? 1 : -1) : 0; }

// M(suffix)
#define EACH_DIRECTED_MODE(M, ...) M(_rtz, __VA_ARGS__) M(_rtp, __VA_ARGS__) M(_rtn, __VA_ARGS__)
#define EACH_NEAREST_MODE(M, ...) M(, __VA_ARGS__) M(_rte, __VA_ARGS__)
#define EACH_MODE(M, ...) EACH_NEAREST_MODE(M, __VA_ARGS__) EACH_DIRECTED_MODE(M, __VA_ARGS__)
