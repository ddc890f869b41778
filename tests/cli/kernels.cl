// The tests find lines by their @marks.
typedef struct {
  int bias;
  float weights[2];
} Settings;

constant int kPrimes[3] = {2, 3, 5};

int square(int value) {
  int result = value * value;  // @square
  return result;
}

int lookUp(global const int* table, int index) {
  return square(table[index]);  // @lookUp
}

kernel void sum(global const int* in, global int* out, local int* partial, Settings settings, int factor) {
  local int firsts[2];
  int id = get_global_id(0);  // @sum
  int lane = get_local_id(0);
  float4 color = (float4)(id, 0.5f, -1, settings.weights[1]);
  int3 place = (int3)(lane, kPrimes[1], 7);
  if (lane < 2) firsts[lane] = id + 100;
  partial[lane] = lookUp(in, in[id] % 16) * factor;  // @call
  barrier(CLK_LOCAL_MEM_FENCE);                      // @barrier
  int total = settings.bias;                         // @afterBarrier
  for (int i = 0; i < get_local_size(0); ++i)
    total += partial[i];  // @loop
  out[id] = total + firsts[1] + place.x + (int)color.x;  // @store
}

kernel void shift(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  uchar3 bytes = (uchar3)(p.x, 65, 200);
  float4 texel = read_imagef(from, sampler, p + (int2)(1, 1));  // @read
  write_imagef(to, p, texel.zyxw);
}  // @shiftEnd

// `part` lies within `whole`, and so does `view`.
kernel void views(global int* whole, global int* part, global int* nothing, read_only image2d_t view,
                  read_only image2d_t levels, sampler_t sampler, float3 scale) {
  part[0] = 77;
  float small = read_imagef(levels, sampler, (float2)(0.5f), 1.0f).x;
  printf("item %d: %d %d %d %g\n", (int)get_global_id(0), whole[32], nothing == 0, read_imagei(view, (int2)(1, 1)).x,
         small * scale.z);
}

int previous(global const int* in, int i) {
  return in[i - 1];  // @overrun
}

kernel void difference(global const int* in, global int* out) {
  int i = get_global_id(0);
  out[i] = in[i] - previous(in, i);  // @difference
}

kernel void laterViews(read_only image3d_t volume, read_only image2d_t srgb) {
  const float4 packed = read_imagef(volume, (int4)(1, 0, 1, 0));
  printf("%.0f %.0f %.3v4hlf\n", 1023 * packed.z, 3 * packed.w, read_imagef(srgb, (int2)(0, 1)));
}
