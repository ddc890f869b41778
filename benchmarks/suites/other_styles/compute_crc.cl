// Table look-ups.
kernel void run(global const uint* in, constant uint* table, global uint* out) {
  uint crc = ~0u;
  for (int w = 0; w < 8; w++) {
    crc ^= in[w * get_global_size(0) + get_global_id(0)];
    for (int b = 0; b < 4; b++) crc = table[crc & 255] ^ crc >> 8;
  }
  out[get_global_id(0)] = ~crc;
}
