// Bytes, odd sizes and a window whose radius is an argument.
kernel void run(global const uchar* in, int width, int height, int radius, global uchar* out) {
  int x = get_global_id(0), y = get_global_id(1), sum = 0, count = 0;
  if (x >= width || y >= height) return;
  for (int v = y - radius; v <= y + radius; v++)
    for (int u = x - radius; u <= x + radius; u++)
      if (u >= 0 && u < width && v >= 0 && v < height) {
        sum += in[v * width + u];
        count++;
      }
  out[y * width + x] = sum / count;
}
