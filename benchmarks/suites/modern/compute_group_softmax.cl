// The softmax of each row, by one group.
kernel void run(global const float* in, global float* out, int columns) {
  in += get_group_id(0) * columns;
  out += get_group_id(0) * columns;
  float top = -INFINITY, sum = 0;
  for (int i = get_local_id(0); i < columns; i += get_local_size(0)) top = fmax(top, in[i]);
  top = work_group_reduce_max(top);
  for (int i = get_local_id(0); i < columns; i += get_local_size(0)) sum += out[i] = exp(in[i] - top);
  float scale = 1 / work_group_reduce_add(sum);
  for (int i = get_local_id(0); i < columns; i += get_local_size(0)) out[i] *= scale;
}
