// Written for a GPU: few work-items stride over all the data, then reduce in local memory.
kernel void run(global const float* a, global const float* b, int count, global float* out) {
  local float sums[128];
  int id = get_local_id(0);
  float sum = 0.0f;
  for (int i = get_global_id(0); i < count; i += get_global_size(0)) sum += a[i] * b[i];
  sums[id] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 1; step < 128; step *= 2) {
    if (id % (2 * step) == 0) sums[id] += sums[id + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (id == 0) out[get_group_id(0)] = sums[0];
}
