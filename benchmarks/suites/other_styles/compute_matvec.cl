// Each work-item walks its own row.
kernel void run(global const float* matrix, global const float* x, int n, global float* y) {
  int row = get_global_id(0);
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += matrix[row * n + k] * x[k];
  y[row] = sum;
}
