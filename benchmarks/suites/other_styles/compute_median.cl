// A private array, sorted in place.
kernel void run(global const float* in, int n, global float* out) {
  int x = get_global_id(0), y = get_global_id(1);
  float window[9];
  for (int i = 0; i < 9; i++) window[i] = in[clamp(y + i / 3 - 1, 0, n - 1) * n + clamp(x + i % 3 - 1, 0, n - 1)];
  for (int i = 0; i < 5; i++)
    for (int j = i + 1; j < 9; j++)
      if (window[j] < window[i]) {
        float held = window[i];
        window[i] = window[j];
        window[j] = held;
      }
  out[y * n + x] = window[4];
}
