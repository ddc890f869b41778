// An image array, averaged.
kernel void run(read_only image2d_array_t in, global float* out) {
  int x = get_global_id(0), y = get_global_id(1), layers = get_image_array_size(in);
  float sum = 0.0f;
  for (int i = 0; i < layers; i++) sum += read_imagef(in, (int4)(x, y, i, 0)).x;
  out[y * get_image_width(in) + x] = sum / layers;
}
