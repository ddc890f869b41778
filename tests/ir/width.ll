; RUN: weft-opt -passes=weft-find-waits,weft-choose-width,weft-choose-pairing,print-width -width=16 -paired %s \
; RUN:   | FileCheck %s

; CHECK: ; small_kernels_take_two_vectors: width 16
define void @small_kernels_take_two_vectors(ptr addrspace(1) %data) {
  %lane = call i32 @weft.lane()
  %element = getelementptr float, ptr addrspace(1) %data, i32 %lane
  store float 1.0, ptr addrspace(1) %element
  ret void
}

; CHECK: ; a_line_for_each_lane_takes_one: width 8
define void @a_line_for_each_lane_takes_one(ptr addrspace(1) %data) {
  %lane = call i32 @weft.lane()
  %element = getelementptr [32 x float], ptr addrspace(1) %data, i32 %lane
  store float 1.0, ptr addrspace(1) %element
  ret void
}

; CHECK: ; whole_vectors: width 1 its own vector types already fill the registers
define void @whole_vectors(ptr addrspace(1) %data) {
  %lane = call i32 @weft.lane()
  %element = getelementptr <16 x float>, ptr addrspace(1) %data, i32 %lane
  %old = load <16 x float>, ptr addrspace(1) %element
  %new = fadd <16 x float> %old, %old
  store <16 x float> %new, ptr addrspace(1) %element
  ret void
}

; CHECK: ; lock: width 1 it may wait for another work-item
define void @lock(ptr addrspace(1) %word) {
entry:
  br label %try
try:
  %old = atomicrmw xchg ptr addrspace(1) %word, i32 1 monotonic
  %held = icmp ne i32 %old, 0
  br i1 %held, label %try, label %done
done:
  ret void
}

declare i32 @weft.lane() memory(none)
