// A program with every sort of argument, and ways to spoil what a build says about it.
#pragma once

#include "abi/program_contents.hpp"

namespace weft::fuzz {

inline constexpr const char* kSampleSource =
    "kernel void k(global int*o){*o=7;}"
    "kernel void all(global int*a,int4 b,local int*c,image2d_t d,sampler_t e){}";

struct Spoiler {
  const char* name;
  void (*spoil)(KernelInfo& all);
};

inline constexpr Spoiler kSpoilers[] = {
    {"slot-past-the-block", [](KernelInfo& all) { all.args[1].offset = 1 << 20; }},
    {"slot-that-wraps", [](KernelInfo& all) { all.args[1].offset = -16; }},
    {"long-pointer", [](KernelInfo& all) { all.args[0].size = 64; }},
    {"long-sampler", [](KernelInfo& all) { all.argumentBytes += all.args[4].size += 4096; }},
    {"unknown-kind", [](KernelInfo& all) { all.args[0].kind = ArgKind{9}; }},
    {"huge-block", [](KernelInfo& all) { all.argumentBytes = UINT32_MAX; }},
    {"flat-group", [](KernelInfo& all) { all.requiredGroupSize = {1, 0, 0}; }},
    {"no-room-for-a-group", [](KernelInfo& all) { all.privateBytes = uint64_t{1} << 40; }}};

}  // namespace weft::fuzz
