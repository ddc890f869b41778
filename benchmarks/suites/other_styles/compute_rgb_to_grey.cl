// Three-byte pixels in, with a bounds guard on an odd size.
kernel void run(global const uchar* rgb, int count, global uchar* grey) {
  int i = get_global_id(0);
  if (i < count) grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
