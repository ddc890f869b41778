// 64-bit arithmetic.
float next(ulong* state) {
  *state = *state * 6364136223846793005UL + 1442695040888963407UL;
  return (uint)(*state >> 40) * 0x1p-24f;
}

kernel void run(int trials, global int* out) {
  ulong state = get_global_id(0);
  int hits = 0;
  for (int i = 0; i < trials; i++) {
    float x = next(&state), y = next(&state);
    hits += x * x + y * y < 1.0f;
  }
  out[get_global_id(0)] = hits;
}
