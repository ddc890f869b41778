#include "kernels/kernel_generator.hpp"

#include <array>
#include <random>
#include <string_view>

namespace weft::test {
namespace {

using Choices = std::initializer_list<std::string_view>;

// A work-item writes only its own slots of `out`, each quarter of which has another layout.
constexpr std::string_view kPreamble = R"(
#define SIZE 1024u
#define ROWS(slot) out[(slot) % 8u * items + id]
#define RECORDS(slot) out[8u * items + id * 4u + (slot) % 4u]
#define QUAD ((global uint4*)(out + 12u * items))[id]
#define REVERSED(slot) out[(16u + (slot) % 4u) * items + (items - 1u - id)]
#define BYTES(slot) ((global uchar*)(out + 20u * items))[(slot) % 4u * items + id]
#define PIXEL ((global uchar4*)(out + 21u * items))[id]
#define LONGS ((global ulong*)(out + 22u * items))[id]
#define TRIPLE(value) vstore3(value, id, out + 24u * items)
#define SHORTS(slot) ((global ushort*)(out + 27u * items))[id * 2u + (slot) % 2u]
#define RESULT(slot) out[(28u + (slot)) * items + id]
typedef struct { uint a; uchar b[4]; ushort c; uint d[3]; } Record;
uint divided(uint a, uint b) { return b == 0u ? 7u : a / b; }
uint remainder_of(int a, int b) { return b > 0 ? a % b : 3; }
void stir(uint* p, uint x) { if (x & 1u) *p += x; else *p ^= x >> 3; }
kernel void k(global const uint* in, global uint* out, global uint* counters, uint u0, uint u1) {
  const uint gx = get_global_id(0), gy = get_global_id(1), items = get_global_size(0) * get_global_size(1);
  const uint id = (gy - (uint)get_global_offset(1)) * (uint)get_global_size(0) + gx - (uint)get_global_offset(0);
  uint v0 = in[id % SIZE], v1 = id, v2 = u0, v3 = gx * 2u, w0 = u1, w1 = 5u, fuel = 6u;
  uint array[8] = {1u, 2u, 3u, id, 5u, u0, 7u, 8u};
  uint4 quad = (uint4)(id, u0, v0, 9u);
  Record record = {u1, {1, 2, 3, 4}, 6, {id, 2u, 3u}}, other = record;
)";

constexpr std::string_view kGroupPreamble = R"(
  const uint lx = get_local_id(0), lid = get_local_id(1) * get_local_size(0) + lx;
  const uint members = get_local_size(0) * get_local_size(1);
)";

constexpr std::string_view kEnding = R"(
  RESULT(0) = v0 + 3u * v1; RESULT(1) = v2 + 3u * v3; RESULT(2) = w0 + 3u * w1 + quad.x + quad.y * quad.z + quad.w;
  RESULT(3) = array[v0 % 8u] + array[3] + record.d[v1 % 3u] + other.a + record.b[2];
}
)";

// Expands patterns, in which a capital after $ stands for a random piece:
// E expression, C condition, L linear in the id, U uniform over the group, V variable, K constant, S statements.
class Generator {
 public:
  explicit Generator(uint32_t seed)
      : random_(seed), usesGroups_(below(3) != 0), usesBarriers_(usesGroups_ && below(2)) {}

  RandomKernel generate() {
    std::string source(kPreamble);
    if (usesGroups_) source += kGroupPreamble;
    if (usesBarriers_)
      source += "  local uint shared[192], tally; if (lid == 0u) tally = 0u; barrier(CLK_LOCAL_MEM_FENCE);\n";
    for (unsigned count = 3 + below(6); count > 0; --count) source += statement(0, usesBarriers_);
    const std::array<size_t, 10> widths{1, 2, 3, 7, 8, 12, 16, 32, 33, 64};
    const std::vector<size_t> local{widths[below(widths.size())], 1 + below(3)};
    Range range{{local[0] * (1 + below(4)), local[1] * (1 + below(4))}, local, {}};
    if (below(3) == 0) range.offset = {below(20), below(3)};
    return {source + std::string(kEnding), range, range.global[0] * range.global[1]};
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }
  std::string_view pick(Choices choices) { return choices.begin()[below(choices.size())]; }

  std::string expand(std::string_view pattern, unsigned depth, bool together = false) {
    std::string text;
    const std::string name = std::to_string(nextName_++);
    for (size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] == '#')
        text += name;
      else if (pattern[i] == '$')
        text += piece(pattern[++i], depth, together);
      else
        text += pattern[i];
    }
    return text;
  }

  std::string piece(char kind, unsigned depth, bool together) {
    switch (kind) {
      case 'K':
        return std::string(
            pick({"0u", "1u", "2u", "3u", "4u", "7u", "8u", "15u", "16u", "24u", "0x7ffffffcu", "0xfffffffdu"}));
      case 'V': return std::string(pick({"v0", "v1", "v2", "v3"}));
      case 'U': return uniform(depth + 1);
      case 'L': return linear(depth + 1);
      case 'E': return expression(depth + 1);
      case 'C': return condition(depth + 1);
      case 'S': return statements(depth + 1, together);
      default: return loopBody(depth + 1);
    }
  }

  std::string uniform(unsigned depth) {
    if (depth > 3 || below(2)) return expand(pick({"u0", "u1", "w0", "w1", "$K"}), depth);
    return expand(pick({"($U + $U)", "($U * $U)", "($U & $K)", "in[$U % SIZE]"}), depth);
  }

  std::string linear(unsigned depth) {
    if (depth > 4 || below(3) == 0)
      return std::string(usesGroups_ ? pick({"id", "gx", "lid", "lx"}) : pick({"id", "gx"}));
    return expand(
        pick({"($L + $U)", "($L - $K)", "($U - $L)", "($L * $K)", "($L + $L)", "($L & $K)", "($L & ~$K)", "($L >> 2)",
              "($L >> 4)", "($L << 1)", "($L | $K)", "($L ^ $K)", "($L % 16u)", "($L / 24u)", "min($L, $U)",
              "(uint)(uchar)$L", "(uint)(short)$L", "(uint)(((ulong)$L + $U) >> 1)", "(uint)((long)(int)$L >> 3)"}),
        depth);
  }

  std::string expression(unsigned depth) {
    if (depth > 4 || below(4) == 0) return expand(pick({"$V", "$V", "$L", "$U", "quad.y", "record.a"}), depth);
    return expand(pick({"($E + $E)",
                        "($E ^ $E)",
                        "($E * $E)",
                        "($E >> $E)",
                        "($C ? $E : $E)",
                        "divided($E, $E)",
                        "remainder_of($E, $E)",
                        "divided($E, $U)",
                        "remainder_of($E, $U)",
                        "rotate($E ^ $E, $K)",
                        "in[(int)((float)($L % 512u) * 0.375f)]",
                        "(uint)((global const uchar*)in)[(int)((float)($L % 512u) * 1.25f)]",
                        "in[$E % SIZE]",
                        "in[$L % SIZE]",
                        "in[min($L, SIZE - 1u)]",
                        "array[$E % 8u]",
                        "array[$U % 8u]",
                        "(uint)((uchar*)array)[$E % 32u]",
                        "record.d[$E % 3u]",
                        "ROWS($U)",
                        "RECORDS($K)",
                        "(uint)((global const ushort*)in)[$L % SIZE]",
                        "vload3($L % 300u, in).z",
                        "(uint)((global const uchar4*)in)[$L % SIZE].y",
                        "(uint)(((global const ulong*)in)[$L % 512u] >> 20)",
                        "(uint)((float)($E % 4096u) * 0.25f)"}),
                  depth);
  }

  std::string condition(unsigned depth) {
    if (depth < 3 && below(4) == 0) return expand(pick({"($C && $C)", "($C || $C)", "!$C"}), depth);
    return expand(pick({"($L < $U)", "($L >= $K)", "($L > $K)", "((int)$L < (int)$U)", "($L == $K)",
                        "(($E & 1u) != 0u)", "($E % 5u < 3u)", "($U < $U)", "(($U & 1u) != 0u)"}),
                  depth);
  }

  std::string statements(unsigned depth, bool together) {
    std::string text = "{\n";
    for (unsigned count = 1 + below(3); count > 0; --count) text += statement(depth, together);
    return text + "}";
  }

  std::string loopBody(unsigned depth) {
    return expand(pick({"$S", "{ $S if ($C) break; $S }", "{ if ($C) continue; $S }", "{ $S if ($C) { $S break; } }"}),
                  depth - 1);
  }

  // `together` says that the whole group runs this statement, so it may hold a barrier or change a uniform variable.
  std::string statement(unsigned depth, bool together) {
    if (together && below(2)) return groupStatement(depth) + "\n";
    if (depth < 3 && below(5) < 2) return controlStatement(depth) + "\n";
    if (!usesBarriers_ && depth > 0 && below(12) == 0) return "return;\n";
    return expand(pick({"$V = $E;",
                        "$V += $E;",
                        "$V = $L;",
                        "array[$E % 8u] = $E;",
                        "array[$U % 8u] += $E;",
                        "((uchar*)array)[$U % 32u] = $E;",
                        "quad = quad.wzxy + (uint4)($E);",
                        "quad[$E % 4u] = $E;",
                        "stir($C ? &v0 : &array[2], $E);",
                        "record.d[$E % 3u] = $E;",
                        "other = record; other.a += $E;",
                        "ROWS($U) += $E;",
                        "ROWS($E) ^= $E;",
                        "RECORDS($K) += $E;",
                        "QUAD += quad;",
                        "REVERSED($U) += $E;",
                        "BYTES($U) += $E;",
                        "PIXEL += convert_uchar4(quad);",
                        "LONGS += upsample($E, $E);",
                        "TRIPLE(quad.xyz);",
                        "SHORTS($K) += $E;",
                        "atomic_add(&counters[$E % 8u], $E);",
                        "atomic_sub(&counters[$U % 8u], $E);",
                        "RECORDS(1) += $E; RECORDS(2) ^= RECORDS(1); $V += RECORDS(3); RECORDS(0) = $E;",
                        "SHORTS(1) = $E; SHORTS(0) += $E;",
                        "{ uint i = $L % 1000u; $V += in[i] ^ in[i + 1u] * in[i + 2u]; }",
                        "for (uint i# = 0u, n# = $U % 11u, row# = $E % 90u * 11u; i# < n#; i#++) v1 = v1 * 3u + "
                        "in[row# + i#];",
                        "for (uint i# = $E % 1000u, end# = i# + $E % 20u; i# < end#; i#++) $V += in[i#];",
                        "for (uint i# = 0u, n# = $U % 5u; i# < n#; i#++) out[8u * items + id * 4u + i#] += $V;",
                        "{ uint i = $L; if (i < SIZE) $V += in[i]; }",
                        "{ int i = $L; if (i >= 0 && i < 256) quad += ((global const uint4*)in)[i]; }"}),
                  2) +
           "\n";
  }

  std::string controlStatement(unsigned depth) {
    return expand(
        pick({"if ($C) $S", "if ($C) $S else $S", "for (uint i# = $E % 4u; i# > 0u; i#--) $B",
              "for (uint i# = 0u, n# = $U % 4u; i# < n#; i#++) $B", "for (uint i# = 0u; i# < 3u; i#++) $B",
              "for (uint i# = gx; i# < 40u; i# += 13u) { $V += in[i#]; $B }",
              "switch ($E % 5u) { case 0: $S case 1: $S break; case 3: $S break; default: $S }",
              "{ for (uint i# = 0u; i# < 3u; i#++) for (uint j# = $E % 3u; j# < 3u; j#++) { if ($C) goto done#; $S } "
              "$S done#:; }",
              "{ if ($C) goto inside#; again#: $S inside#: $S if (fuel > 0u && $C) { fuel--; goto again#; } }"}),
        depth);
  }

  std::string groupStatement(unsigned depth) {
    if (depth < 3 && below(2))
      return expand(pick({"if ($U & 1u) $S", "if ($U & 2u) $S else $S", "for (uint i# = $U % 4u; i# > 0u; i#--) $S",
                          "for (uint i# = 0u; i# < 3u; i#++) { $S if ($U & 1u) break; $S }"}),
                    depth, true);
    return expand(
        pick({"w0 += $U;", "w1 = $U;",
              "shared[lid] = $E; barrier(CLK_LOCAL_MEM_FENCE); $V += shared[$L % members]; "
              "barrier(CLK_LOCAL_MEM_FENCE);",
              "shared[lid] = $E; barrier(CLK_LOCAL_MEM_FENCE); w1 ^= shared[0]; barrier(CLK_LOCAL_MEM_FENCE);",
              "shared[lid] = 1u; barrier(CLK_LOCAL_MEM_FENCE); if ($C) shared[(members - 1u - lid + w0 % 7u) % "
              "members] = $E; "
              "barrier(CLK_LOCAL_MEM_FENCE); $V += shared[lid]; barrier(CLK_LOCAL_MEM_FENCE);",
              "if ($C) atomic_add(&tally, $E); barrier(CLK_LOCAL_MEM_FENCE); $V += tally; "
              "barrier(CLK_LOCAL_MEM_FENCE);"}),
        2);
  }

  std::mt19937 random_;
  bool usesGroups_;
  bool usesBarriers_;
  unsigned nextName_ = 0;
};

}  // namespace

RandomKernel generateKernel(uint32_t seed) { return Generator(seed).generate(); }

}  // namespace weft::test
