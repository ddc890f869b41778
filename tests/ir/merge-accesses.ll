; RUN: weft-opt -passes=weft-merge-accesses %s | FileCheck %s

declare i32 @weft.lane() memory(none)

; CHECK-LABEL: @fields_travel_together
; CHECK: load <2 x float>
; CHECK-NOT: load
; CHECK-NOT: store float
; CHECK: store <2 x float>
define void @fields_travel_together(ptr addrspace(1) %pairs) {
  %lane = call i32 @weft.lane()
  %x = getelementptr [2 x float], ptr addrspace(1) %pairs, i32 %lane, i32 0
  %y = getelementptr [2 x float], ptr addrspace(1) %pairs, i32 %lane, i32 1
  %a = load float, ptr addrspace(1) %x
  store float 1.0, ptr addrspace(1) %x
  %b = load float, ptr addrspace(1) %y
  store float %a, ptr addrspace(1) %y
  ret void
}

; CHECK-LABEL: @nothing_passes_a_store_that_may_alias
; CHECK-NOT: <2 x float>
; CHECK: ret void
define void @nothing_passes_a_store_that_may_alias(ptr addrspace(1) %pairs, ptr addrspace(1) %other) {
  %lane = call i32 @weft.lane()
  %x = getelementptr [2 x float], ptr addrspace(1) %pairs, i32 %lane, i32 0
  %y = getelementptr [2 x float], ptr addrspace(1) %pairs, i32 %lane, i32 1
  %a = load float, ptr addrspace(1) %x
  store float %a, ptr addrspace(1) %other
  %b = load float, ptr addrspace(1) %y
  ret void
}

; CHECK-LABEL: @contiguous_lanes_stay_apart
; CHECK-NOT: <2 x float>
; CHECK: ret void
define void @contiguous_lanes_stay_apart(ptr addrspace(1) %row) {
  %lane = call i32 @weft.lane()
  %here = getelementptr float, ptr addrspace(1) %row, i32 %lane
  %next = getelementptr float, ptr addrspace(1) %here, i32 1
  %a = load float, ptr addrspace(1) %here
  %b = load float, ptr addrspace(1) %next
  ret void
}
