"""The language of the random kernels. Whatever it derives has one result, defined by OpenCL or by Weft.

In a pattern, $Name is a symbol to expand, @name is a type or size that generator.py chose, and # makes a name unique.
Each pattern keeps itself defined whatever its symbols become, which is what lets shrink.py swap them freely:
expressions have no effects, signed arithmetic stays small, indices are brought into range, a work-item writes only its
own places, atomics commute, and only group statements, whose conditions the whole group agrees on, hold barriers
and group functions.

A symbol has `leaves`, which end the recursion and of which the first is the simplest, and patterns by feature. A kernel
uses `core` and a few other features, so that each is dense when it is there.
"""


def sums(count, kind, step, trips, inside="", around="{}"):
    """A loop that carries `count` sums. `step` updates the sum {s} from one of the factors {p} and one of {q}."""
    names = [f"s{index}_#" for index in range(count)]
    start = ", ".join(f"{name} = v1 % 64u + {index}u" for index, name in enumerate(names))
    factors = ", ".join([*(f"p{index} = in[i# + x + {index * 40}u] % 512u" for index in range(4)),
                         *(f"q{index} = in[i# + {index * 7}u] % 64u" for index in range(count // 4 + 1))])
    steps = " ".join(step.format(s=name, p=f"p{index % 4}", q=f"q{index // 4}") for index, name in enumerate(names))
    loop = f"for (uint i# = 0u, n# = {trips}; i# < n#; i#++) {{\n{kind} {factors};\n{inside}\n{steps}\n}}"
    ends = " ".join(f"v2 = v2 * 3u + {'bits_of' if kind == 'float' else '(uint)'}({name});" for name in names)
    return f"{{\n{kind} {start};\n{around.replace('{}', loop)}\n{ends}\n}}"


PRODUCT = "{s} += {p} * {q};"

EXPRESSIONS = {
    # A constant.
    "K": {"leaves": [f"{value}u" for value in (0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 24, 31, 32, 255, 256)]
          + ["0x7ffffffcu", "0x80000000u", "0xfffffff0u", "0xfffffffdu"]},
    # A variable to assign to.
    "V": {"leaves": ["v0", "v1", "v2"]},
    # The same in the whole group.
    "U": {
        "leaves": ["u0", "u0", "u1", "w0", "$K", "$K"],
        "core": ["($U + $U)", "($U * $K)", "($U & $K)", "($U << $U)", "in[$U % 256u]",
                 "(uint)get_global_size($U % 4u)"],
        "groups": ["(uint)get_group_id(0)", "(uint)get_local_size(0)", "(uint)get_num_groups(@axis)"],
    },
    # The same in the whole group, though a compiler may not see that.
    "Agreed": {"leaves": ["$U", "$U", "($U + (id & none))", "($U ^ ($E & none))"]},
    # Linear in the id, or nearly so. It may wrap between neighbours.
    "L": {
        "leaves": ["id", "id", "gx", "gx", "x", "(uint)get_global_id(@axis)"],
        "core": ["($L + $U)", "($L + $U)", "($L - $K)", "($U - $L)", "($L * $K)", "($L + $L)", "($L + $Counter)",
                 "($L & $K)", "($L & ~$K)", "($L >> @shift)", "($L << @shift)", "(uint)$I"],
        "indices": ["($L | $K)", "($L ^ $K)", "(~$L)", "($L % @divisor)", "($L / @divisor)", "($L / ($U | 1u))",
                    "($L % ($U | 1u))", "min($L, $U)", "max($L, $K)", "(uint)(@t)$L", "(uint)(@s)$L", "(uint)$W",
                    "(uint)((int)$L >> @shift)", "($C ? $L : $L)", "($L * $U)", "($L / 16u * 4u)",
                    "($L / @divisor * @n)", "($L >> @shift & $K)", "abs($I)"],
        "narrow": ["(uint)tiny"],
        "groups": ["lid", "lx", "lx", "(uint)get_local_id(@axis)"],
    },
    # The same in 64 bits.
    "W": {
        "leaves": ["get_global_id(0)", "(ulong)$L", "(ulong)(int)$L"],
        "core": ["($W + $U)", "($W - $U)", "($W + (int)$U)", "($W * $K)", "($W + $W)", "($W >> @shift)", "($W << 32)",
                 "($W & $K)", "($W & ~(ulong)$K)", "($W - get_global_offset(0))", "(ulong)((long)$W >> @shift)",
                 "($W / @divisor)", "($W % ($U | 1u))"],
    },
    # A signed integer that is too small to overflow.
    "I": {
        "leaves": ["sx", "sx", "sx", "(int)id", "(int)row", "small", "(@small)"],
        "core": ["($I + $I)", "($I + small)", "($I - $I)", "($I + @small)", "($I * @small)", "($I * small)", "(-$I)",
                 "($I / @divisor)", "($I % @divisor)", "($I >> 1)", "min($I, $I)", "max($I, @small)",
                 "($I + (int)($Counter & 63u))"],
    },
    # Below 256.
    "Index": {"leaves": [
        "x", "x", "sx", "(255 - sx)", "(sx / 2)", "(x / 3u)", "($L % 256u)", "($L % 256u)", "($L % 251u)", "(uchar)$L",
        "min($L, 255u)", "clamp($I, 0, 255)", "clamp($I, 0, 255)", "($W % 256u)", "($E % 256u)", "($U % 256u)",
        "(int)((float)($L % 256u) * 0.375f)", "(int)((float)($L % 128u) * 1.25f)", "(x % 64u * @n % 256u)",
        "((x * 0xbfffffffu + 255u + none) & 0x3fffffffu)", "((none - x * 0xffffffffUL) & 0xffffffffUL)",
        "(x / 16u * 4u)", "(sx / 32 * @n + sx % 2)",
    ]},
    "Slot": {"leaves": ["$K", "$K", "$U", "$Counter", "$E"]},
    # One of the work-item's own elements of a buffer.
    "Place": {"leaves": ["@view[@first + @step * (@index)($Slot % @slots)]"]},
    "E": {
        "leaves": ["$V", "$V", "$V", "$L", "$U", "$Counter"],
        "core": ["($E + $E)", "($E - $E)", "($E ^ $E)", "($E * $E)", "($E & $E)", "($E >> $E)", "($C ? $E : $E)",
                 "in[$Index]", "(uint)$C"],
        "builtins": ["rotate($E, $E)", "rotate($E ^ $E, $K)", "mul_hi($E, $E)", "popcount($E)", "clz($E)",
                     "min($E, $E)", "abs((int)$E | 1)", "(uint)mad_sat((int)$E, (int)$E, (int)$E)",
                     "bitselect($E, $E, $E)", "mul24($E & 0xffffu, $E & 0xffffu)"],
        "division": ["($E / max($E, 1u))", "($E % max($U, 1u))", "divided($E, $E)", "divided($E, $U)",
                     "remainder_of($E, $E)", "remainder_of($E, $U)", "($E / @divisor)", "(uint)((int)$E % @divisor)",
                     "(uint)((@t)$E / (@t)($E | 1u))", "(uint)((@s)$E % (@s)($U % 127u + 1u))"],
        "narrow": ["(uint)(@t)$E", "(uint)(@s)$E", "(uint)add_sat((@t)$E, (@t)$E)", "(uint)sub_sat((@s)$E, (@s)$E)",
                   "(uint)mul_hi((@s)$E, (@s)$E)", "(uint)rhadd((@t)$E, (@t)$E)", "(uint)abs_diff((@s)$E, (@s)$E)",
                   "(uint)convert_@t_sat((int)$E)", "(uint)convert_@s_sat($E)", "(uint)rotate((@t)$E, (@t)$E)",
                   "(uint)clz((@t)$E)", "(uint)max((@s)$E, (@s)$E)"],
        "long": ["(uint)$Q", "(uint)($Q >> 32)", "(uint)($Q >> 19)", "convert_uint_sat($Q)"],
        "float": ["bits_of($F)", "bits_of($F)", "(uint)convert_@s_sat@rounding($F)", "(uint)convert_@t_sat($F)",
                  "(uint)(@t)$F", "(uint)(@s)$F", "(uint)convert_@s@rounding($F)", "(uint)(@t)(double)$F",
                  "in[(uchar)$F]"],
        "vectors": ["(uint)($X).s@lane", "(uint)($X)[$E % @N]", "(uint)any(as_@S@N($X))",
                    "(as_uint((uchar3)((uchar)$E, (uchar)$E, 1)) & 0xffffffu)"],
        "loads": ["(uint)((global const @s*)in)[$Index]", "(uint)((global const @t*)in)[$Index]",
                  "(uint)((global const @t*)(in + 8192) - 256)[$Index]", "(uint)((global const @t@n*)in)[$Index].s1",
                  "(uint)vload@n($Index, (global const @t*)in).s1", "in[$Index * @n + 1]", "table[$Index]",
                  "(uint)primes[$E % 11u]", "($C ? in : in + 300)[$Index]", "(in + $Index)[$Index]",
                  "((volatile global const uint*)in)[$Index]", "(uint)((constant @t*)table)[$Index / 2]"],
        "stores": ["(uint)$Place"],
        "arrays": ["(uint)array[$Slot % @length]", "(uint)array[$E % @length]", "grid[$Slot % 3u][$Slot % 5u]",
                   "(uint)((uchar*)array)[$Slot % sizeof array]", "(uint)vload2($Slot % (@length / 2), array).y",
                   "word_at((uchar*)grid + $Slot % 57u)"],
        "structs": ["record.a", "(uint)record.b[$Slot % 2u]", "record.d[$Slot % @fields]", "(uint)other.c",
                    "((global const Record*)in)[$Index % 128].d[$K % @fields]", "given.d[$Slot % @fields]"],
        "halves": ["bits_of($H)", "(uint)convert_@s_sat@rounding($H)", "(uint)($H < $H)",
                   "bits_of(((half@n)($H) * vload@n($Index, (global const half*)in) + (half@n)$H).s1)"],
        "bits": ["bit_reverse($E)", "(uint)bit_reverse((@t)$E)", "bitfield_insert($E, $E, $E % 16u, $Slot % 17u)",
                 "(uint)bitfield_extract_signed($E, $Slot % 16u, $E % 17u)", "ctz($E)",
                 "(uint)dot_4x8packed_su_int($E, $E)", "dot_acc_sat(as_uchar4($E), as_uchar4($E), $E)"],
        "generic": ["read_any($Anywhere)", "space_of($Anywhere)", "(uint)vload2(0, (const ushort*)$Anywhere).y"],
        "variables": ["weights[$Slot % 8u]", "middle[$E % 4u]"],
        "images": ["$Texel.x", "$Texel.@channel", "folded($Texel)"],
    },
    "Q": {
        "leaves": ["wide", "$W", "(ulong)$E", "(ulong)(int)$E", "0x123456789abcdefUL"],
        "core": ["($Q + $Q)", "($Q * $Q)", "($Q ^ $Q)", "($Q << $E)", "(ulong)((long)$Q >> $E)", "upsample($E, $E)",
                 "($C ? $Q : $Q)", "((global const ulong*)in)[$Index]", "mul_hi($Q, $Q)", "rotate($Q ^ $Q, (ulong)$K)",
                 "min($Q, $Q)", "($Q / max($Q, 1UL))", "($Q % ($U | 1u))", "(ulong)((long)$Q / (long)($Q >> 1 | 1))",
                 "($Q / (upsample($U, $U) | 1u))", "(ulong)((long)$Q % (long)(upsample($U, $U) & ~1UL | 2u))"],
    },
    # Exactly rounded. The sign of a zero from fmin or fmax is open, so it is dropped.
    "F": {
        "leaves": ["real", "(float)$E", "(float)(int)$E", "(float)$I", "0.375f", "(-1.1f)", "1e-20f"],
        "core": ["($F + $F)", "($F - $F)", "($F * $F)", "($F / $F)", "fma($F, $F, $F)", "sqrt(fabs($F))", "(-$F)",
                 "(fmin($F, $F) + 0.0f)", "(fmax($F, $F) + 0.0f)", "floor($F)", "rint($F)", "round($F)",
                 "($C ? $F : $F)", "(float)((double)$F * (double)$E + 0.1)", "(float)((double)$F / (double)$F)",
                 "(float)sqrt(fma((double)$E, (double)$E, 0.3))", "ceil($F)", "trunc($F)", "fdim($F, $F)",
                 "convert_float@rounding($E)", "vload_half($Index, (global const half*)in)"],
        "long": ["(float)$Q", "(float)(double)(long)$Q"],
    },
    "H": {
        "leaves": ["(half)($E % 4096u)", "(half)$I", "(half)0.37f", "(((global const half*)in)[$Index])"],
        "core": ["($H + $H)", "($H - $H)", "($H * $H)", "($H / $H)", "fma($H, $H, $H)", "(-$H)", "floor($H)",
                 "($C ? $H : $H)", "(fmax($H, $H) + (half)0)", "convert_half@rounding($F)", "convert_half@rounding($I)"],
    },
    # A generic pointer to a word of the work-item's own.
    "Anywhere": {
        "leaves": ["((uint*)&v0)", "((uint*)&grid[1][$Slot % 5u])", "((uint*)&spare[id])"],
        "core": ["($C ? $Anywhere : $Anywhere)"],
        "local": ["((uint*)&words[lid])"],
    },
    "X": {
        "leaves": ["vec", "vec", "((@T@N)((@T)$E))", "vload@N($Index, (global const @T*)in)",
                   "((global const @T@N*)in)[$Index]"],
        "core": ["($X + $X)", "($X * $X)", "($X ^ $X)", "($X >> $X)", "($X).@swizzle", "($X).@swizzle", "max($X, $X)",
                 "add_sat($X, $X)", "mul_hi($X, $X)", "rotate($X, $X)", "select($X, $X, $X < $X)", "($C ? $X : $X)",
                 "as_@T@N(as_@S@N($X) < as_@S@N($X))", "($X / ($X | (@T)1))", "convert_@T@N(convert_@t@N_sat($X))",
                 "convert_@T@N_sat(convert_float@N($X) * 0.75f)", "convert_@T@N(convert_float@N($X) * $F)"],
    },
    "Texel": {"leaves": ["@texel"]},
    "C": {
        "leaves": ["($L < $U)", "($L >= $K)", "($L > $K)", "((int)$L < (int)$U)", "($L != $K)", "($I < $I)",
                   "(($E & 1u) != 0u)", "($E % 5u < 3u)", "($V > $E)", "($U < $U)", "(($U & 1u) != 0u)", "($W < $U)"],
        "core": ["($C && $C)", "($C || $C)", "(!$C)", "($C != $C)"],
        "float": ["($F < $F)", "(!($F >= $F))", "(isfinite($F) != 0)"],
        "narrow": ["flag", "((@s)$L < (@s)$U)", "((@t)$L >= (@t)$K)"],
        "long": ["((long)$Q < (long)$Q)"],
        "vectors": ["(any($X > $X) != 0)", "(all($X != $X) != 0)"],
    },
}

# A Block or Body may use the counter i# and the label done# of the pattern that it stands in.
CONTROL = {
    "core": ["if ($C) $Block", "if ($C) $Block", "if ($C) $Block else $Block", "if ($C) { $S $Leave }"],
    "loops": ["for (uint i# = $E % 4u; i# > 0u; i#--) $Body", "for (uint i# = 0u, n# = $U % 5u; i# < n#; i#++) $Body",
              "for (uint i# = 0u; i# < 3u; i#++) $Body", "for (uint i# = x; i# < 40u; i# += 13u) $Body",
              "{ uint i# = $L % 3u; do $Body while (++i# < 4u && $C); }",
              "for (uint i# = 0u; i# < 5u && $C; i#++) $Body"],
    "jumps": ["switch ($E % 5u) { case 0: $Block case 1: $Block break; case 3: $Block break; default: $Block }",
              "switch ($Slot % 8u) { case 1: case 6: break; case 2: $V = $K; break; case 4: $Block default: $Block }",
              ("switch ($Slot % 12u) { case 0: v0 = $K; real = 0.5f; break; case 1: v0 = $K; real = 3.0f; break; "
              "case 2: case 9: v0 = $K; real = -1.0f; break; case 3: v0 = 9u; real = 7.0f; break; "
              "case 5: v0 = $K; real = 0.1f; break; case 6: v0 = 6u; real = 2.0f; break; "
              "case 7: $Block case 8: v0 = $K; real = 8.0f; break; case 10: v0 = 11u; real = 9.0f; break; "
              "default: v0 = $K; real = 4.0f; }"),
              ("switch ((int)($E % 14u) - 4) { case -3: v1 ^= 17u; break; case -2: v1 ^= $K; break; "
              "case -1: case 4: v1 ^= 99u; break; case 0: v1 ^= 6u; break; case 2: v1 ^= $K; break; "
              "case 3: v1 ^= 300u; break; case 6: v1 ^= 41u; break; case 8: $Block break; case 900: v1 ^= 9u; }"),
              "{ for (uint i# = $E % 3u; i# < 3u; i#++) { $Block if ($C) goto done#; $Block } $S done#:; }",
              "{ if ($C) goto inside#; again#: $Block inside#: $Block if (fuel > 0u && $C) { fuel--; goto again#; } }",
              "{ uint i# = $E % 3u; switch ($E % 3u) { case 0: do { $Block case 1: $Block } while (i#--); } }",
              "{ uint t#; bool set# = $C; if (set#) { $S t# = $E; } $S if (set#) $V += t#; }",
              "{ $Block if ($C) goto done#; $Block done#:; }"],
    # Neighbours take very different numbers of iterations, and leave in several ways.
    "walks": [
        ("{ uint s# = $E + id; for (uint i# = 0u; i# < 12u; i#++) { s# = s# * 1664525u + 1013904223u; "
        "if (s# >> 30 == 0u) break; $Block if (s# >> 27 == 9u) { $S $Leave } } $V ^= s#; }"),
        ("{ uint s# = $L, i# = 0u, seen#[4] = {$U}; if ($C) { $Leave } do { s# ^= s# << 7; s# = s# * 69069u + 1u; "
        "seen#[s# >> 30] += i#; if (s# % 11u == 0u) goto done#; $Block } while (++i# < 9u && s# % 5u != 0u); "
        "$S done#: $V += seen#[$Slot % 4u] + i#; }"),
    ],
    "sums": [sums(3, "uint", PRODUCT, "$Slot % 5u", "$Block"), sums(2, "float", PRODUCT, "$U % 7u", "$Block")],
}

EFFECTS = {
    "core": ["$V = $E;", "$V += $E;", "$V = $L;", "$V = $V * 3u + $E;"],
    "arithmetic": [
        "for (uint i = 0u, n = $U % 9u; i < n; i++) v1 = v1 * 1664525u + (i ^ v2);",
        "for (uint i = $L % 7u; i < 9u && v1 % 5u != 0u; i++) { v1 = v1 * 3u + i; v2 ^= v1 >> 3; }",
        "for (uint i = $E % 6u; i > 0u; i--) { real = real * 0.5f + 1.25f; if (real > 9.0f) break; }",
    ],
    "walks": [
        ("{ uint s = $E ^ id, n = 0u; do { s = s * 1664525u + 1013904223u; real = real * 0.5f + (float)(s >> 24); } "
        "while (s >> 29 != 0u && ++n < 60u); $V += n; }"),
        ("for (uint s = $L, n = $U % 40u; n > 0u; n--) { s = (s ^ s >> 9) * 0x2c1b3c6du + 1u; "
        "array[s % @length] ^= n; if (s >> 28 == 1u) { $Leave } if (s >> 28 == 2u) break; v0 += in[s >> 24]; }"),
    ],
    # The buffer of a loop that is split holds between 20 and 200 iterations.
    "sums": [
        sums(2, "uint", PRODUCT, "@trips"), sums(5, "float", PRODUCT, "$U % @trips"),
        sums(4, "ulong", "{s} = {s} * 3u ^ {p};", "$Slot % @trips"), sums(3, "@t", "{s} = max({s}, {p});", "@trips"),
        sums(6, "uint", "if ({p} > {q} * 8u) {s} += {q};", "@trips + none"),
        sums(20, "float", "{s} = fma({p}, {q}, {s});", "@trips + none"), sums(36, "uint", PRODUCT, "@trips"),
        sums(3, "uint", PRODUCT, "$U % 9u", "uint t = 1u, u = id; for (uint j = none; j < 5u; j++) "
             "{ t += p0 * in[j + x]; u ^= p1 + in[j]; } p0 += t; p2 ^= u;"),
    ],
    "paths": [
        ("{ float p = $L % 64u, d = (float)($E % 8u) * 0.375f; "
        "for (uint i = 0u, n = $Slot % 40u; i < n; i++, p += d) $V += in[(int)p * 3]; }"),
        ("{ float2 p = (float2)($E % 32u, x % 32u), d = (float2)(0.25f, -0.75f) * (float)($L % 4u); "
        "for (uint i = 0u, n = $U % 30u; i < n; i++, p += d) { int2 at = convert_int2(p); "
        "if (at.y < 0) break; v0 += ((global const @t*)in)[at.y * 64 + at.x]; } }"),
        ("for (int i = $U % 5u, d = $E % 9u; i < 30; i += 2) "
        "v1 ^= in[clamp((int)((float)(i * d) * 1.5f) / @divisor - 3, 0, 255)] + i;"),
    ],
    "volatile": [
        "{ volatile uint t = $E; if ($C) t += $E; $V ^= t; }", "*(volatile uint*)&v0 += $E;",
        "{ volatile @t t[3] = {1, (@t)$E}; t[$Slot % 3u] ^= $E; $V += t[$Slot % 3u]; }",
        "for (volatile uint i = $E % 4u; i < 5u; i++) { volatile float t = real * 0.5f; real = t + (float)i; }",
    ],
    "long": ["wide += $Q;", "wide = $Q;"],
    "float": ["real = $F;", "real += $F;", "reals[id] = tidied($F);",
              "vstore_half@rounding(tidied($F), id, (global half*)halves);",
              "{ float t = $F; if (fabs(t) < 256.0f) $V += in[(int)t + 256]; }"],
    "vectors": ["vec = $X;", "vec += $X;", "vec.s@lane = $E;", "vec[$E % @N] = $E;", "vstore@N($X, id, vectors);",
                "vec ^= vload@N(id, vectors);", "vec.s10 = ($X).s01;",
                "{ @T@N t[3] = {vec, $X}; t[$Slot % 3u] += $X; vec ^= t[$Slot % 3u]; }",
                "{ union { @T@N whole; uchar bytes[2]; } t = {$X}; t.bytes[$Slot % 2u] = $E; vec = t.whole; }",
                # All components get the same arithmetic, so they can stay in memory order.
                "for (uint i = 0u; i < $Slot % 4u; i++) vec = vec * (@T)$E + vload@N($Index + i, (global const @T*)in);",
                "vstore@N(max(vload@N($Index, (global const @T*)in), (@T)$U) ^ vload@N(id, vectors), id, vectors);",
                "if ($C) vstore@N(vload@N($Index, (global const @T*)in) + vec, id, vectors);",
                "{ @T@N t = ((global const @T@N*)in)[$Index]; vec = select(vec, t, t > vec); $V += (uint)t.s1; }",
                ("{ float@N t = 0; for (uint i = $U % 3u; i < 4u; i++) t += convert_float@N(vload@N($Index + i, "
                 "(global const uchar*)in)) * (float)($E % 8u); vstore@N(convert_@T@N_sat(t), id, vectors); }")],
    "loads": [
        "{ uint i = $L; if (i < 256u) $V += ((global const @t*)in)[i]; }",
        "{ ulong i = $W; if (i < 256u) $V += ((global const @t*)(in + 8192) - 256)[i]; }",
        "{ int i = $I; if (i >= 0 && i < 256) { @t@n t = ((global const @t@n*)in)[i]; $V += t.s0 ^ t.s1; } }",
        "{ int i = $I; if (i > 0 && i < 500) $V += in[i - 1] ^ in[i] * in[i + 1]; }",
        "{ uint i = $L; if (i + 3u < 256u) $V += in[i + 3u]; }",
        "{ int i = $Index + 0x7ffffff9u + none, n = INT_MAX - none; if (i < 0 && i + n >= 0) $V += in[i + n]; }",
        "{ int i = $L, n = $U; if ((ulong)((long)i + n) < 256u) $V += in[i + n]; }",
        "{ int i = $L, n = $U; if ((ulong)((long)i - n) < 256u) $V += ((global const @t*)in)[i - n]; }",
        "{ global const @t* p = (global const @t*)in + $Index * @n; $V += p[0] ^ (p[1] | 5u) * p[2] ^ p[3]; }",
    ],
    "rows": [
        "for (uint i = 0u, n = $Slot % 150u; i < n; i++) $V += in[i + x + 250u] * in[(i + $K % 4u) % @divisor];",
        "for (uint i = 0u, n = $E % 400u; i < n; i++) v1 ^= in[i + x + 300u] + ((global const @t*)in)[(uchar)i];",
        "for (uint i = 0u, n = $U % 11u, start = $Index * 11u; i < n; i++) $V = v1 * 3u + in[start + i];",
        "for (uint i = $Index, end = i + $E % 40u; i < end; i++) $V += ((global const @t*)in)[i];",
        "for (int i = 0, n = $Slot % (@slots + 1); i < n; i++) @view[@first + @step * i] += in[$Index + i];",
        "for (global const uint *p = in + $Index, *q = p + $Slot % 9u; p != q; p++) { if (*p < $K) break; v2 ^= *p; }",
        "for (int i = $Index, n = $Slot % 7u; n > 0; n--, i += @n) v0 = max(v0, (uint)((global const @t*)in)[i]);",
        "for (int i = $Index + 20, n = i - $U % 20u; i > n; i--) v1 = v1 * 5u + ((global const @s*)in)[i];",
    ],
    "stores": [
        "$Place = $E;", "$Place ^= $E;", "$Place = $Place + $E;", "$V += $Place;",
        "*($C ? &spare[id] : &edge[id]) = $E;", "{ global uint* p = $C ? &edge[id] : 0; $V += 1u; if (p) *p ^= $E; }",
        ("{ @index i = @first; @view[i] = $E; @view[i + @step * (1 % @slots)] ^= $E; $V += @twin[i]; "
        "@view[i + @step * (2 % @slots)] = $E; @view[i + @step * (3 % @slots)] = $E; }"),
        ("{ @index i = @first; uint t = @view[i]; @twin[i + @step * (1 % @slots)] = $E; "
        "$V += t ^ @view[i + @step * (1 % @slots)]; }"),
        "{ uint i = id + (uint)small; if (i < items) shifted[i] ^= $E; }",
        "{ int i = (int)id + small; if (i >= 0 && i < (int)items && $C) shifted[i] = $E; }",
        "if (id == $U % 8u) single[$U % 2u + 2u * id] = $E;",
    ],
    "arrays": [
        "array[$Slot % @length] = $E;", "array[$E % @length] ^= $E;", "((uchar*)array)[$Slot % sizeof array] = $E;",
        "grid[$Slot % 3u][$Slot % 5u] += $E;", "stir($C ? &v0 : &grid[1][$Slot % 5u], $E);",
        "vstore2((@A2)((@A)$E, (@A)$E), $Slot % (@length / 2), array);",
        "for (@A *p = array + $Slot % @length; p != array + @length; p++) *p ^= $E;",
        "{ uint i = $L; if (i < @length) array[i] ^= $E; }",
        "{ uint i = $L * @n; if (i < @length) { $V += array[i]; array[i + none] = $E; $V ^= array[i]; } }",
        "{ int i = $I; if (i >= 0 && i < @length) $V += array[i]; }",
        "{ uint i = $L; if (i < 2u) { $V += duo[i]; ($C ? duo : grid[2])[$Slot % 2u] = $E; $V += duo[i]; } }",
    ],
    "structs": [
        "record.d[$Slot % @fields] = $E;", "record.b[$Slot % 2u] ^= $E;", "other = record; other.a += $E;",
        "records[id] = record;", "record = records[id];", "records[id].c = $E;", "*($C ? &record : &other) = given;",
        "other = ((global const Record*)in)[$Index % 128];", "record = changed(other, $E);",
    ],
    # Where the old value is used, the changes to its square add up to the same in any order.
    "atomics": [
        "atomic_add(&counters[$Slot % 4u], $E);", "atomic_sub(&counters[$U % 4u], $E);", "atomic_inc(&counters[0]);",
        "atomic_min(&counters[4 + $Slot % 2u], $E);", "atomic_xor(&counters[6], $E);",
        "{ uint n = $E, old = atomic_add(&counters[7], n); TRACK(old, old + n); }",
        "{ uint old = atomic_dec(&counters[7]); TRACK(old, old - 1u); }",
        "{ uint n = $E, old = atomic_or(&counters[8], n); TRACK(old, old | n); }",
        "{ uint n = $E, old = atomic_and(&counters[9], n); TRACK(old, old & n); }",
        "{ int n = $E, old = atomic_max((global int*)&counters[10], n); TRACK((uint)old, (uint)max(old, n)); }",
        "{ uint n = $E, old = atomic_min(&counters[11], n); TRACK(old, min(old, n)); }",
        ("{ uint n = $E, old, seen = 0u; global uint* p = &counters[$Slot % 4u]; "
        "do { old = seen; seen = atomic_cmpxchg(p, old, old + n); } while (seen != old); }"),
        "atom_add(&totals[$Slot % 2u], (ulong)$E << 20);", "atom_max(&totals[2], upsample($E, $E));",
        "{ ulong n = (long)(int)$E, old = atom_add(&totals[3], n); TRACK((uint)old, (uint)(old + n)); }",
        ("{ uint n = $E, k = $Slot % 2u; while (atomic_cmpxchg(&locks[k], 0u, 1u) != 0u) {} "
        "atomic_xchg(&counters[12 + k], atomic_or(&counters[12 + k], 0u) + n); atomic_xchg(&locks[k], 0u); }"),
        "{ uint i = hops[id] % 256u; atomic_add(&hops[items + i], i); $V += i; }",
        "$V = atomic_xchg(&spare[id], $E);", "$V = atomic_cmpxchg(&spare[id], $E, $E);",
        ("{ uint n = $E, old; global uint* p = &spare[id]; for (uint k = $Slot % 4u; k > 0u; k--) { "
        "do old = *p; while (atomic_cmpxchg(p, old, old + n) != old); n ^= old >> 3; } }"),
        # Nothing else touches these four buffers, so workers update copies of them. The real sums are whole and exact.
        "atomic_add(&bins[$Slot % 4u], $E); atomic_dec(&bins[$E % 4u]);", "atomic_@combine(&marks[$Slot % 4u], $E);",
        "if (x < 4u && $C) atomic_add(&bins[x], $E);", "atom_min(&lows[$Slot % 2u], (long)upsample($E, $E));",
        ("{ float n = $E & 1u; volatile global uint* p = (global uint*)&charges[$Slot % 4u]; uint old; "
        "do old = atomic_or(p, 0u); while (atomic_cmpxchg(p, old, as_uint(as_float(old) + n)) != old); }"),
        ("{ float n = $E & 1u; global float* p = &charges[$Slot % 4u]; "
        "while ((n = atomic_xchg(p, atomic_xchg(p, 0.0f) + n)) != 0.0f) {} }"),
    ],
    "local": [
        "own[lid] = $E;", "own[lid] ^= $E;", "$V += own[lid];", "own[lid + ($E & none)] += $E;",
        "$V += own[lid]; own[lid + (id & none)] = $E; $V ^= own[lid];",
        "if (lid < 3u) { few[lid] = $E; $V += few[lid ^ none]; atomic_inc(&few[lid]); $V += few[lid ^ none]; }",
    ],
    "narrow": ["tiny += $U;", "tiny = $L;", "tiny = tiny * $E + 1u;", "flag = $C;", "flag = flag != $C;"],
    "pointers": [
        "cursor = in + $Index;", "if (cursor < in + 4000) cursor += $Slot % 8u;", "$V += cursor[$Index];",
        "$V += *cursor;", "$V += (uint)(cursor - in);", "cursor = $C ? cursor : in + x;",
        "{ global const uint* p[3] = {in, cursor, in + x}; p[$Slot % 3u] += 5; $V += *p[$Slot % 3u]; }",
        "{ uint* p[2] = {&v1, &v2}; uint t = $E; *p[$Slot % 2u] ^= t; }",
    ],
    "images": ["$V += folded($Texel);", "write_imageui(canvas, (int2)(sx, (int)row), (uint4)($E, $E, v0, id));"],
    "generic": ["{ uint t = $E; stir($Anywhere, t); }", "{ uint t = $E; vstore2(as_ushort2(t), 0, (ushort*)$Anywhere); }",
                "{ uint* p[2] = {$Anywhere, $Anywhere}; uint t = $E; *p[$Slot % 2u] += t; $V += *p[0]; }",
                "{ uint* p = $Anywhere; if (to_private(p)) *to_private(p) ^= 5u; else if (to_global(p)) *p += 9u; }",
                "{ Record* p = $C ? (Record*)&records[id] : &other; *p = record; p->a += $E; }"],
    "variables": ["slots[id] = $E; $V += slots[id + (x & none)];"],
    "ordered": [
        "atomic_fetch_add_explicit((global atomic_uint*)&counters[$Slot % 4u], $E, memory_order_@order);",
        "{ uint n = $E, old = atomic_fetch_add((global atomic_uint*)&counters[7], n); TRACK(old, old + n); }",
        ("{ uint n = $E; atomic_uint* p = (global atomic_uint*)&counters[$Slot % 4u]; uint old = atomic_load(p); "
        "while (!atomic_compare_exchange_weak(p, &old, old + n)) {} }"),
        "atomic_fetch_add_explicit((global atomic_float*)&charges[$Slot % 4u], $E & 1u, memory_order_@order);",
        ("{ float n = $E & 1u; global atomic_float* p = (global atomic_float*)&charges[$Slot % 4u]; "
        "float old = atomic_load(p); while (!atomic_compare_exchange_strong(p, &old, old + n)) {} }"),
        "atomic_store_explicit((global atomic_uint*)&spare[id], $E, memory_order_release, memory_scope_work_group);",
        "$V += atomic_load_explicit((global atomic_uint*)&spare[id], memory_order_acquire);",
        ("{ uint n = $E; global atomic_flag* lock = (global atomic_flag*)&latch[0]; "
        "while (atomic_flag_test_and_set(lock)) {} latch[1] += n; atomic_flag_clear(lock); }"),
    ],
    "boards": [("write_imageui(board, (int2)(sx, (int)row), read_imageui(board, (int2)(sx, (int)row)) + $E); "
               "atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);")],
    "helper": ["{ uint t = $Call; $V += t; }"],
}

BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
GLOBAL_BARRIER = "barrier(CLK_GLOBAL_MEM_FENCE);"

# What the whole group runs together. Local memory is not read or written by anyone when one of these starts or ends.
GROUP_EFFECTS = {"core": [
    "w0 += $Agreed;", "w0 = $U;", BARRIER,
    f"tile[lid] = $E; {BARRIER} $V += tile[$L % members]; {BARRIER}",
    f"tile[lid] = $E; {BARRIER} w0 ^= tile[$U % members]; {BARRIER}",
    (f"tile[lid] = $L; {BARRIER} if ($C) tile[(members - 1u - lid + u0) % members] = $E; {BARRIER} "
    f"$V += tile[lid]; {BARRIER}"),
    f"tile[lid] = 1; if ($C) tile[lid] = $E; {BARRIER} if (lid > 0u) $V += tile[lid - 1u]; {BARRIER}",
    f"pairs[2u * lid] = $E; pairs[2u * lid + 1u] = $E; {BARRIER} $V += pairs[$L % (2u * members)]; {BARRIER}",
    (f"tile[lid] = $E; {BARRIER} for (uint s = 1u; s < members; s *= 2u) {{ "
    f"if (lid % (2u * s) == 0u && lid + s < members) tile[lid] ^= tile[lid + s]; {BARRIER} }} "
    f"$V += tile[0]; {BARRIER}"),
    f"{{ bool kept = $C; @t part = $L; {BARRIER} if (kept) $V += part; }}",
    (f"if (lid < 3u) trio[lid] = $E; {BARRIER} if (lid < 3u) {{ $V += trio[lid]; trio[lid + none] = $E; "
    f"$V ^= trio[lid]; }} {BARRIER} $V += trio[$L % min(members, 3u)]; {BARRIER}"),
    (f"if (lid < 4u) tally[lid] = 0u; if (lid == 0u) for (uint i = members; i < 4u; i++) tally[i] = 0u; {BARRIER} "
    f"if ($C) atomic_@update(&tally[$Slot % 4u], $E); {BARRIER} $V += tally[$Slot % 4u]; {BARRIER}"),
    (f"exchange[group * largest + lid] = $E; {GLOBAL_BARRIER} $V += exchange[group * largest + $L % members]; "
    f"{GLOBAL_BARRIER}"),
    ("{ event_t e = async_work_group_copy(pairs, in + $U % 256u, members, 0); wait_group_events(1, &e); } "
    f"$V += pairs[lid]; {BARRIER}"),
], "tiles": [
    f"tile[lid] = $E; {BARRIER} $V += tile[clamp((int)lid + @small, 0, (int)members - 1)]; {BARRIER}",
    (f"tile[lid] = $E; {BARRIER} for (int i = -2; i <= 2; i++) v0 = v0 * 3u + "
    f"tile[lid - lx + clamp((int)lx + i * small, 0, (int)get_local_size(0) - 1)]; {BARRIER}"),
    (f"tile[lid] = $E; {BARRIER} {{ int last = members - 1u, i = abs((int)lid + @small); "
    f"i = i > last ? 2 * last - i : i; if (i >= 0) $V += tile[i]; }} {BARRIER}"),
    (f"vstore2((uint2)($E, $E), lid, pairs); {BARRIER} if ($C) {{ uint2 t = vload2(min(lid + $U % 4u, members - 1u), "
    f"pairs); $V += t.x ^ t.y * 3u; }} $V += pairs[max((int)lid - 2, 0)]; {BARRIER}"),
    (f"mixed[lid] = $Q; ((local @t*)&mixed[lid])[$Slot % (8 / sizeof(@t))] = $E; {BARRIER} "
    f"$V += ((local @Tile*)mixed)[$L % (members * 8 / sizeof(@Tile))] + (uint)(mixed[$U % members] >> 20); {BARRIER}"),
    (f"mixed[lid] = $Q; {BARRIER} $V += vload3(0, (local uchar*)mixed + $Slot % (members * 8u - 2u)).z; "
    f"$V ^= ((local @s*)mixed)[lid]; {BARRIER}"),
    (f"vstore@N($X, lid, bundles); {BARRIER} vec ^= vload@N($L % members, bundles); {BARRIER}"),
    (f"cells[lid] = (Cell){{$E, (uchar)$E, (ushort)$E}}; {BARRIER} {{ Cell t = cells[$Slot % members]; {BARRIER} "
    f"if ($C) cells[lid] = t; }} {BARRIER} $V += cells[lid].a + cells[0].b + cells[members - 1u].c; {BARRIER}"),
    (f"pairs[lid] = $E; {BARRIER} {{ local uint *from = pairs, *to = pairs + members; "
    f"for (uint n = group % 3u + $U % 2u; n > 0u; n--) {{ to[lid] = from[lid] + from[(lid + n) % members]; {BARRIER} "
    f"local uint* t = from; from = to; to = t; }} $V += from[members - 1u - lid] + (uint)(from - pairs); }} {BARRIER}"),
    (f"tile[lid] = $E; {BARRIER} for (uint i = 1u; i < min(members, 9u); i++) {{ "
    f"if (lid == i) tile[i] += tile[i - 1u] ^ $E; {BARRIER} }} $V += tile[lid]; {BARRIER}"),
    (f"pairs[lid] = $E; {BARRIER} atomic_@update(&pairs[$E % members], $E); {BARRIER} "
    f"$V += atomic_cmpxchg(&pairs[lid], $E, $E); $V ^= atomic_xchg(&pairs[lid], $E); {BARRIER}"),
    (f"if (lid == 0u) tally[0] = 0u; {BARRIER} {{ uint n = $E, old, seen = 0u; "
    f"do {{ old = seen; seen = atomic_cmpxchg(tally, old, old + n); }} while (seen != old); }} {BARRIER} "
    f"$V += tally[0]; {BARRIER}"),
    *(sums(count, kind, PRODUCT, trips, "p0 += tile[(lid + i#) % members] % 64u;",
           f"for (uint r = {rounds}; r > 0u; r--) {{ tile[lid] = $E + r; {BARRIER} {{}} {BARRIER} }}")
      for count, kind, trips, rounds in [(4, "uint", "@trips", "$U % 4u"), (20, "float", "24u", "3u + none"),
                                         (3, "float", "$U % @trips", "group % 3u"), (3, "uint", "2u", "$U % 5u")]),
], "collectives": [
    "$V += sub_group_reduce_@bound($E);", "$V += (uint)sub_group_scan_@scan_@bound((@s)$E);",
    "$V += (uint)(sub_group_scan_@scan_add($Q) >> 9);", "$V += bits_of(sub_group_reduce_add($F));",
    "$V += sub_group_broadcast($E, $U % get_sub_group_size());", "$V += sub_group_any($C) + 2 * sub_group_all($C);",
    "$V += (uint)sub_group_shuffle((@t)$E, $E % get_sub_group_size());",
    "{ uint t = sub_group_shuffle_xor($E, 1u); if ((get_sub_group_local_id() ^ 1u) < get_sub_group_size()) $V += t; }",
    "{ ulong t = sub_group_shuffle_up($Q, 3u); if (get_sub_group_local_id() >= 3u) $V += (uint)(t >> 20); }",
    "if (get_sub_group_size() == @lanes) $V += sub_group_rotate($E, $U % 8u) + sub_group_clustered_reduce_xor($E, 4);",
    "if (get_sub_group_size() == @lanes) $V += intel_sub_group_shuffle_down($E, $E, $Slot % @lanes);",
    "{ uint t = $E; if ($C) t = sub_group_non_uniform_scan_@scan_@bound(t) + sub_group_elect(); $V += t; }",
    "for (uint n = $E % 4u; n > 0u; n--) v0 += sub_group_ballot(v1 >> n & 1u).x + sub_group_broadcast_first(v2);",
    ("for (uint key = $E % 3u;;) if (sub_group_broadcast_first(key) == key) { "
     "v0 += sub_group_non_uniform_reduce_add(v1); break; }"),
    "$V += get_sub_group_id() * 64u + get_sub_group_local_id() + get_num_sub_groups();",
    ("tile[lid] = $E; sub_group_barrier(CLK_LOCAL_MEM_FENCE); "
     f"$V += tile[lid - get_sub_group_local_id() + $L % get_sub_group_size()]; {BARRIER}"),
    "w0 += work_group_reduce_@bound($E);", "$V += work_group_scan_@scan_@bound($E);", "w0 += work_group_any($C);",
    "$V += bits_of(work_group_scan_@scan_add($F));",
    "w0 ^= work_group_broadcast($E, $U % get_local_size(0), 0, get_local_size(2) - 1);",
]}

GROUP_CONTROL = {"core": [
    "if (group % 3u != $K % 3u) $GroupBlock", "for (uint i# = (group + $U) % 4u; i# > 0u; i#--) $GroupBlock",
    "if (in[group] & 1u) $GroupBlock else $GroupBlock", "if (in[group] % 4u == 0u) { $G return; }",
    "if ($Agreed & 1u) $GroupBlock", "if ($Agreed & 2u) $GroupBlock else $GroupBlock",
    "for (uint i# = $Agreed % 4u; i# > 0u; i#--) $GroupBlock",
    "for (uint i# = 0u; i# < 3u; i#++) { $GroupBlock if ($Agreed & 1u) break; $GroupBlock }",
    "for (uint i# = 0u; i# < 3u; i#++) { if (($Agreed + i#) & 1u) continue; $GroupBlock }",
    "switch ($Agreed % 4u) { case 0: $GroupBlock case 1: $GroupBlock break; default: $GroupBlock }",
    "if ($Agreed % 4u == 0u) { $G return; }",
    ("{ uint i# = 0u; again#: $Block if (fuel > 0u && $C) { fuel--; goto again#; } $GroupBlock "
    "if (i#++ < $Agreed % 3u) goto again#; }"),
    ("{ uint i# = 0u; while (1) { while (1) { $S if (fuel == 0u || $C) break; fuel--; } $GroupBlock "
    "if (i#++ >= $Agreed % 3u) break; } }"),
    "{ bool first# = true; for (uint i# = $Agreed % 4u; first# || i#-- > 0u; first# = false) { $S $GroupBlock } }",
    "if ($Agreed & 4u) $GroupBlock else $Block",
    ("{ uint i# = 0u; if ($C) goto inside#; again#: $Block inside#: $GroupBlock if (i#++ < $Agreed % 3u) "
    "goto again#; }"),
    ("{ uint i# = 0u; if ($Agreed & 1u) goto inside#; again#: $GroupBlock inside#: $GroupBlock "
    "if (i#++ < $Agreed % 3u) goto again#; }"),
]}

BLOCKS = {
    "Block": ["{\n$S}", "{\n$S}", "{\n$S$S}"],
    "Body": ["$Block", "$Block", "{ $Block if ($C) break; $Block }", "{ if ($C) continue; $Block }",
             "{ $Block if ($C) { $Block if ($C) break; } }"],
    "GroupBlock": ["{\n$G}", "{\n$G$G}", "{\n$G$G$G}"],
}

# Each is declared if the code names it, and may name those before it.
VARIABLES = {
    "gx": "const uint gx = get_global_id(0);",
    "x": "const uint x = @x;",
    "sx": "const int sx = x;",
    "row": "const uint row = @row;",
    "id": "const uint id = @id;",
    "items": "const uint items = get_global_size(0) * get_global_size(1) * get_global_size(2);",
    "lx": "const uint lx = get_local_id(0);",
    "lid": "const uint lid = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + lx;",
    "members": "const uint members = get_local_size(0) * get_local_size(1) * get_local_size(2);",
    "group": "const uint group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + "
             "get_group_id(0);",
    "largest": "const uint largest = @members;",
    "words": "local uint words[@members];\nwords[lid] = id;",
    "tile": "local @Tile tile[@members];",
    "mixed": "local ulong mixed[@members];",
    "bundles": "local @T bundles[@members * @N];",
    "cells": "local Cell cells[@members];",
    "tally": "local uint tally[4];",
    "trio": "local @Tile trio[3];",
    "few": "local uint few[3];",
    "own": "local @Tile own[@members];\nown[lid] = id;",
    "fuel": "uint fuel = 4u;",
    "w0": "uint w0 = u1;",
    "v0": "uint v0 = in[id];",
    "v1": "uint v1 = id;",
    "v2": "uint v2 = u0;",
    "tiny": "@A tiny = id;",
    "flag": "bool flag = id > u0;",
    "cursor": "global const uint* cursor = in + id;",
    "duo": "uint duo[2] = {id, u1};",
    "wide": "ulong wide = upsample(u1, id);",
    "real": "float real = (float)id * 0.3f;",
    "vec": "@T@N vec = vload@N(x, (global const @T*)in);",
    "array": "@A array[@length] = {3, (@A)id};",
    "grid": "uint grid[3][5] = {{1, 2, 3, 4, 5}, {6, 7, 8, 9, 10}};",
    "record": "Record record = {u1, {1, 2}, 6, {id}};",
    "other": "Record other = {0};",
}

# What a variable adds to the work-item's result.
OBSERVATIONS = {
    **{name: f"sum = sum * 31u + {name};" for name in ("w0", "v0", "v1", "v2", "tiny", "flag")},
    "cursor": "sum = sum * 31u + *cursor;",
    "duo": "sum = sum * 31u + duo[0] + 3u * duo[1];",
    "wide": "sum = sum * 31u + (uint)wide + (uint)(wide >> 32) * 5u;",
    "real": "sum = sum * 31u + bits_of(real);",
    "vec": "vstore@N(vec, id, last);",
    "array": "for (uint i = none; i < @length; i++) sum = sum * 31u + (uint)array[i];",
    "grid": "for (uint i = none; i < 15u; i++) sum = sum * 31u + grid[i / 5u][i % 5u];",
    "record": "sum = sum * 31u + record.a + record.b[1] + record.c + record.d[u0 % @fields];",
    "other": "sum = sum * 31u + other.a + other.b[0] + other.d[id % @fields];",
}

# Outside the kernel. Each may name those before it.
DEFINITIONS = {
    "Record": "typedef struct { uint a; uchar b[2]; ushort c; uint d[@fields]; } Record;",
    "Cell": "typedef struct { uint a; uchar b; ushort c; } Cell;",
    "changed": "Record changed(Record r, uint x) { r.d[x % @fields] += x; r.c = x; return r; }",
    "primes": "constant ushort primes[11] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31};",
    "fixed": "constant sampler_t fixed = @sampler;",
    "divided": "uint divided(uint a, uint b) { return b == 0u ? 7u : a / b; }",
    "remainder_of": "uint remainder_of(int a, int b) { return b > 0 ? a % b : 3; }",
    "stir": "void stir(uint* p, uint x) { if (x & 1u) *p += x; else *p ^= x >> 3; }",
    "read_any": "uint read_any(const uint* p) { return *p; }",
    "space_of": "uint space_of(const uint* p) { return to_local(p) ? 1u : to_private(p) ? 2u : to_global(p) ? 3u : 0u; }",
    "weights": "uint weights[8] = {9, 8, 7, 6, 5, 4};",
    "middle": "global uint* middle = weights + 3;",
    "slots": "uint slots[768];",
    "word_at": "uint word_at(const uchar* p) { return *(const uint*)p; }",
    "tidied": "float tidied(float x) { return isnan(x) ? 7.0f : x; }",
    "bits_of": "uint bits_of(float x) { return as_uint(tidied(x)); }",
    "folded": "uint folded(uint4 x) { return x.x + 3u * x.y + 5u * x.z + 7u * x.w; }",
    "TRACK": "#define TRACK(old, now) atomic_add(&counters[1], (now) * (now) - (old) * (old))",
}
