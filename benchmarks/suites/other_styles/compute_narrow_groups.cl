// Groups of 2 x 2.
kernel void run(global const float* in, int n, global float* out) {
  int i = get_global_id(1) * n + get_group_id(0) * get_local_size(0) + get_local_id(0);
  out[i] = sqrt(in[i]) * 3.0f + 1.0f;
}
