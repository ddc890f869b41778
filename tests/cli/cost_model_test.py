"""What the cost model decides for typical kernels, as `weft compile --remarks` tells it."""

import unittest

from support import CommandTest

SCALE = """kernel void k(global const float* in, global float* out, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  out[TO] = 2 * in[FROM];
}"""

WAVEFRONT = """kernel void k(global const int* in, global int* out) {
  local int table[17][17];
  int i = get_local_id(0), id = get_global_id(1) * get_global_size(0) + get_global_id(0);
  table[0][i + 1] = table[i + 1][0] = in[id];
  if (i == 0) table[0][0] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int diagonal = 0; diagonal < 31; diagonal++) {
    int j = diagonal - i;
    if (j >= 0 && j < 16) table[i + 1][j + 1] = min(table[i][j] + 2, min(table[i][j + 1], table[i + 1][j]) + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[id] = table[i + 1][16];
}"""

TILE_COPY = """kernel void k(global const float* in, global float* out, int n) {
  local float tile[16][16];
  int x = get_local_id(0), y = get_local_id(1), place = get_global_id(1) * n + get_global_id(0);
  tile[y][x] = in[place];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[place] = tile[15 - y][x];
}"""

RANDOM_WALK = """kernel void k(global float* out, float absorption) {
  uint id = get_global_id(1) * get_global_size(0) + get_global_id(0), state = id;
  float depth = 0, chance;
  do {
    state = state * 1664525 + 1013904223;
    chance = (state >> 8) * 0x1p-24f;
    depth += sqrt(chance) / (1 + depth * depth) - log(chance + 0.5f);
  } while (chance > absorption);
  out[id] = depth;
}"""

MANDELBROT = """kernel void k(global int* out, float scale, int limit) {
  float a = get_global_id(0) * scale - 2, b = get_global_id(1) * scale - 1, x = 0, y = 0;
  int n = 0;
  for (; n < limit && x * x + y * y < 4; n++) {
    float next = x * x - y * y + a;
    y = 2 * x * y + b;
    x = next;
  }
  out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = n;
}"""

PRODUCT = """kernel void k(global const float* a, global const float* b, global float* c, int n) {
  int x = get_global_id(0), y = get_global_id(1) * SIDE, apart = get_global_size(0);
  float sums[SIDE * SIDE] = {0};
  for (int i = 0; i < n; i++) {
    #pragma unroll
    for (int s = 0; s < SIDE * SIDE; s++) sums[s] += a[(y + s / SIDE) * n + i] * b[i * n + x + s % SIDE * apart];
  }
  #pragma unroll
  for (int s = 0; s < SIDE * SIDE; s++) c[(y + s / SIDE) * n + x + s % SIDE * apart] = sums[s];
}"""

RAY = """kernel void k(global const float* in, global float* out, int n) {
  uint id = get_global_id(1) * get_global_size(0) + get_global_id(0);
  float place = 0, step = out[id], sum = 0;
  for (int i = 0; i < n; i++, place += step) sum += in[(int)place];
  out[id] = sum;
}"""


class Decisions(CommandTest):
    def remarks(self, source: str, *words: str, tuning: str = "auto") -> str:
        """The CPU and the threads are fixed, as the decisions depend on them. The code is never run."""
        settings = {"WEFT_CPU": "x86-64-v3", "WEFT_THREADS": "2", "WEFT_WIDTH": "", "WEFT_TUNING": tuning}
        return self.weft("compile", "--remarks", *words, self.write("k.cl", source), **settings).stdout

    def scaling(self, source: str, target: str) -> str:
        return self.remarks(SCALE, "-D", f"FROM={source}", "-D", f"TO={target}")

    def test_column_major_code_gets_lanes_along_dimension_1(self) -> None:
        remarks = self.scaling("x*n+y", "x*n+y")
        self.assertIn("the lanes lie along dimension 1", remarks)
        self.assertNotIn("needs a", remarks)

    def test_row_major_code_and_a_plain_transpose_stay(self) -> None:
        self.assertIn("the lanes lie along dimension 0", self.scaling("y*n+x", "y*n+x"))
        self.assertIn("the lanes lie along dimension 0", self.scaling("x*n+y", "y*n+x"))

    def test_a_wavefront_in_local_memory_goes_across_groups(self) -> None:
        self.assertIn("the lanes lie across work-groups", self.remarks(WAVEFRONT, "--local-size", "16"))

    def test_a_coalesced_tile_copy_stays_within_its_group(self) -> None:
        self.assertIn("the lanes lie along dimension 0", self.remarks(TILE_COPY, "--local-size", "16,16"))

    def test_volatile_local_memory_never_goes_across_groups(self) -> None:
        source = WAVEFRONT.replace("local int", "volatile local int")
        self.assertNotIn("across work-groups", self.remarks(source, "--local-size", "16", tuning="always"))

    def test_a_random_walk_is_refilled_and_a_mandelbrot_loop_is_not(self) -> None:
        self.assertIn("starts the next work-item", self.remarks(RANDOM_WALK))
        self.assertNotIn("starts the next work-item", self.remarks(MANDELBROT))
        self.assertIn("starts the next work-item", self.remarks(MANDELBROT, tuning="always"))

    def test_a_product_is_split_if_its_sums_outnumber_the_registers(self) -> None:
        self.assertIn("36 sums are added up in 3 parts", self.remarks(PRODUCT, "-D", "SIDE=6"))
        self.assertNotIn("sums are added up", self.remarks(PRODUCT, "-D", "SIDE=2"))

    def test_a_path_is_not_prefetched_in_arguments_that_fit_the_caches(self) -> None:
        self.assertNotIn("prefetched", self.remarks(RAY))
        self.assertIn("prefetched", self.remarks(RAY, tuning="always"))

    def test_short_vectors_stay_in_memory_order_if_their_components_are_treated_alike(self) -> None:
        source = "kernel void k(global V* a, global V* b) { V v = a[get_global_id(0)]; b[get_global_id(0)] = F; }"
        for kind, result, stays in [("float4", "v*v+1", True), ("uchar4", "add_sat(v,v)", True),
                                    ("float4", "(V)(dot(v,v))", False),
                                    ("uchar4", "convert_uchar4(convert_float4(v)/3)", False)]:
            remarks = self.remarks(source, "-D", f"V={kind}", "-D", f"F={result}")
            self.assertEqual("stay in memory order" in remarks, stays, result)

    def test_never_makes_no_choices(self) -> None:
        for source, *words in [(WAVEFRONT, "--local-size", "16"), (RANDOM_WALK,), (PRODUCT, "-D", "SIDE=6")]:
            self.assertNotIn("remark: in kernel", self.remarks(source, *words, tuning="never"))


if __name__ == "__main__":
    unittest.main()
