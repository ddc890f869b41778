// A gated activation between tensors of halves.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void run(global const half* gate, global const half* value, global half* out) {
  size_t i = get_global_id(0);
  float x = gate[i];
  out[i] = (half)(x / (1 + exp(-x))) * value[i];
}
