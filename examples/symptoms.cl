// The bugs that docs/debugging.md tracks down. Each kernel has one.

kernel void mark(global const uint* keys, global uint* seen) {
  uint key = keys[get_global_id(0)];
  seen[key * 2654435761u >> 6] = 1;
}

kernel void count_steps(global const uint* keys, global uint* out) {
  uint n = keys[get_global_id(0)], steps = 0;
  while (n != 1) {
    n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    ++steps;
  }
  out[get_global_id(0)] = steps;
}

kernel void log_scale(global const uint* keys, global float* out) {
  size_t i = get_global_id(0);
  float level = log2((float)keys[i]);
  out[i] = level / (1 + level);
}

kernel void ramp(write_only image2d_t to) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, p, (p.x + p.y) / 64.0f);
}

kernel void blur(read_only image2d_t from, write_only image2d_t to) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
#ifdef FAST
  const sampler_t smooth = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
  write_imagef(to, p, read_imagef(from, smooth, convert_float2(p) + (float2)(1, 0.5f)));
#else
  const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE;
  write_imagef(to, p, (read_imagef(from, edge, p) + read_imagef(from, edge, p + (int2)(1, 0))) / 2);
#endif
}
