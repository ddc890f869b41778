// Loads that depend on one another.
kernel void run(global const float* sorted, int count, global const float* keys, global int* out) {
  float key = keys[get_global_id(0)];
  int low = 0, high = count;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  out[get_global_id(0)] = low;
}
