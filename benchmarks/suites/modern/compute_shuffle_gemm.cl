// A matrix product in which a sub-group shares its rows of `a` by broadcasts.
__attribute__((intel_reqd_sub_group_size(16)))
kernel void run(global const float* a, global const float* b, global float* c, int n) {
  int column = get_global_id(0), row = get_global_id(1) * 8, lane = get_sub_group_local_id();
  float sums[8] = {0};
  for (int start = 0; start < n; start += 16) {
    float parts[8];
    for (int r = 0; r < 8; r++) parts[r] = a[(row + r) * n + start + lane];
    for (int k = 0; k < 16; k++) {
      float factor = b[(start + k) * n + column];
      for (int r = 0; r < 8; r++) sums[r] += sub_group_broadcast(parts[r], k) * factor;
    }
  }
  for (int r = 0; r < 8; r++) c[(row + r) * n + column] = sums[r];
}
