// Planes of different sizes.
constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void run(read_only image2d_t luma, read_only image2d_t chroma, write_only image2d_t out) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  float y = read_imagef(luma, edge, p).x;
  float2 c = read_imagef(chroma, edge, p / 2).xy - 0.5f;
  write_imagef(out, p, (float4)(y + 1.402f * c.y, y - 0.344f * c.x - 0.714f * c.y, y + 1.772f * c.x, 1.0f));
}
