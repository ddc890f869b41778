// A matrix of 4-bit weights, with a half scale for each 32, times a vector. Each row has one sub-group.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

__attribute__((intel_reqd_sub_group_size(32)))
kernel void run(global const uint* weights, global const half* scales, global const float* vector, global float* out,
                int columns) {
  int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
  float sum = 0;
  for (int word = get_sub_group_local_id(); word < columns / 8; word += 32) {
    uint packed = weights[row * (columns / 8) + word];
    float part = 0;
    for (int i = 0; i < 8; i++) part += ((int)(packed >> 4 * i & 15) - 8) * vector[i * (columns / 8) + word];
    sum += part * scales[row * (columns / 32) + word / 4];
  }
  sum = sub_group_reduce_add(sum);
  if (get_sub_group_local_id() == 0) out[row] = sum;
}
