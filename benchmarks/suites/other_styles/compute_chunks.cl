// Written for a CPU: each work-item has a long, contiguous share.
kernel void run(global const float* in, int share, global float* out) {
  int first = get_global_id(0) * share;
  for (int i = first; i < first + share; i++) out[i] = in[i] * in[i] + 1.0f;
}
