// Offsets from sizes, counted back from the end of each group.
kernel void run(global const uint* sizes, global uint* offsets) {
  uint end = work_group_scan_inclusive_add(sizes[get_global_id(0)]);
  offsets[get_global_id(0)] = work_group_broadcast(end, get_local_size(0) - 1) - end;
}
