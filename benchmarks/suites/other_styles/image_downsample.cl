// Every other texel, by integer coordinates.
kernel void run(read_only image2d_t in, write_only image2d_t out) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  if (any(p >= get_image_dim(out))) return;
  float4 sum = read_imagef(in, 2 * p) + read_imagef(in, 2 * p + (int2)(1, 0));
  write_imagef(out, p, 0.25f * (sum + read_imagef(in, 2 * p + (int2)(0, 1)) + read_imagef(in, 2 * p + 1)));
}
