// A 3 x 3 convolution of four channels, in halves.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void run(global const half4* in, constant half4* weights, global half4* out, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  half4 sum = 0;
  for (int dy = 0; dy < 3; dy++)
    for (int dx = 0; dx < 3; dx++) sum = fma(in[(y + dy) * (n + 2) + x + dx], weights[dy * 3 + dx], sum);
  out[y * n + x] = fmax(sum, (half4)0);
}
