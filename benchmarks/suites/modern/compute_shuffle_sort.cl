// Each sub-group sorts its keys with a bitonic network of shuffles.
__attribute__((intel_reqd_sub_group_size(16)))
kernel void run(global const uint* in, global uint* out) {
  uint key = in[get_global_id(0)], lane = get_sub_group_local_id();
  for (uint run = 2; run <= 16; run *= 2)
    for (uint distance = run / 2; distance > 0; distance /= 2) {
      uint other = sub_group_shuffle_xor(key, distance);
      key = ((lane & run) == 0) == ((lane & distance) == 0) ? min(key, other) : max(key, other);
    }
  out[get_global_id(0)] = key;
}
