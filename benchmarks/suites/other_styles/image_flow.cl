// Coordinates that come from another image.
constant sampler_t mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;

kernel void run(read_only image2d_t in, read_only image2d_t flow, write_only image2d_t out) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  float2 uv = (convert_float2(p) + 20.0f * read_imagef(flow, p).xy) / convert_float2(get_image_dim(out));
  write_imagef(out, p, read_imagef(in, mirror, uv));
}
