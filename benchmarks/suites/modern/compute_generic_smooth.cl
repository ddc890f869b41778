// Two passes of one filter function: from global memory to local, and from there back.
float filtered(const float* values, const float* taps) {
  float sum = 0;
  for (int i = 0; i < 9; i++) sum += values[i] * taps[i];
  return sum;
}

kernel void run(global const float* in, global const float* weights, global float* out) {
  local float tile[128 + 8];
  float taps[9];
  for (int i = 0; i < 9; i++) taps[i] = weights[i];
  int l = get_local_id(0), start = get_group_id(0) * 128;
  for (int i = l; i < 128 + 8; i += 128) tile[i] = filtered(in + start + i, taps);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[start + l] = filtered(tile + l, taps);
}
