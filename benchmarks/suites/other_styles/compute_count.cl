// One global counter.
kernel void run(global const float* in, global int* counter, global int* out) {
  bool matches = in[get_global_id(0)] > 0.5f;
  if (matches) atomic_inc(counter);
  out[get_global_id(0)] = matches;
}
