// A 3D range with clamped neighbours.
kernel void run(global const float* in, global float* out, int n) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
#define AT(x, y, z) in[(clamp(z, 0, n - 1) * n + clamp(y, 0, n - 1)) * n + clamp(x, 0, n - 1)]
  float around = AT(x - 1, y, z) + AT(x + 1, y, z) + AT(x, y - 1, z) + AT(x, y + 1, z) + AT(x, y, z - 1) + AT(x, y, z + 1);
  out[(z * n + y) * n + x] = 0.4f * AT(x, y, z) + 0.1f * around;
}
