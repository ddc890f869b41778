// Integer texels, addressed by float coordinates.
constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void run(read_only image2d_t in, write_only image2d_t out) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  uint4 least = 255;
  for (float y = -0.5f; y < 2.0f; y++)
    for (float x = -0.5f; x < 2.0f; x++) least = min(least, read_imageui(in, edge, convert_float2(p) + (float2)(x, y)));
  write_imageui(out, p, least);
}
