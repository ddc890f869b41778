// Three-byte pixels out.
kernel void run(global const uchar* grey, global uchar* rgb) {
  int i = get_global_id(0);
  uchar value = grey[i];
  rgb[3 * i] = value;
  rgb[3 * i + 1] = value / 2;
  rgb[3 * i + 2] = 255 - value;
}
