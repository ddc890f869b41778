// Vectorized by hand.
kernel void run(global const float8* in, global float8* out) {
  float8 x = in[get_global_id(0)], sum = 0.5f;
  for (int i = 0; i < 32; i++) sum = sum * x + (float)i;
  out[get_global_id(0)] = sum;
}
