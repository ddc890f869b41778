// Each group moves the values that pass a test to the front of its part.
kernel void run(global const float* in, global float* out, float threshold) {
  local uint counts[64];
  float value = in[get_global_id(0)];
  uint4 passed = sub_group_ballot(value < threshold);
  if (get_sub_group_local_id() == 0) counts[get_sub_group_id()] = sub_group_ballot_bit_count(passed);
  barrier(CLK_LOCAL_MEM_FENCE);
  uint place = get_group_id(0) * get_local_size(0) + sub_group_ballot_exclusive_scan(passed);
  for (uint earlier = 0; earlier < get_sub_group_id(); earlier++) place += counts[earlier];
  if (value < threshold) out[place] = value;
}
