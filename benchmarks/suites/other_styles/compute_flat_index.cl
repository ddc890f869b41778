// Rows and columns recovered by division.
kernel void run(global const float* in, global const float* bias, int columns, global float* out) {
  int i = get_global_id(0), row = i / columns, column = i % columns;
  out[i] = max(in[i] * bias[row] + bias[column], 0.0f);
}
