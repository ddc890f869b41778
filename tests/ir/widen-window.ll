; RUN: weft-opt -passes=weft-widen -width=8 -slack %s | FileCheck %s

declare i32 @weft.lane() memory(none)

; CHECK-LABEL: @a_scaled_coordinate_tries_a_window
; CHECK: br i1 {{%.+}}, label %fast, label %slow
; CHECK: load <8 x i32>
; CHECK: @llvm.{{x86.avx2.permd|aarch64.neon.tbl2}}
; CHECK: slow:
; CHECK-COUNT-8: load float
define void @a_scaled_coordinate_tries_a_window(ptr addrspace(1) %row, float %scale) {
  %lane = call i32 @weft.lane()
  %x = sitofp i32 %lane to float
  %scaled = fmul float %x, %scale
  %index = fptosi float %scaled to i32
  %address = getelementptr float, ptr addrspace(1) %row, i32 %index
  %value = load float, ptr addrspace(1) %address
  %used = fneg float %value
  ret void
}

; CHECK-LABEL: @an_index_from_memory_does_not
; CHECK-NOT: {{permd|tbl2}}
; CHECK: ret void
define void @an_index_from_memory_does_not(ptr addrspace(1) %row, ptr addrspace(1) %indices) {
  %lane = call i32 @weft.lane()
  %slot = getelementptr i32, ptr addrspace(1) %indices, i32 %lane
  %index = load i32, ptr addrspace(1) %slot
  %address = getelementptr float, ptr addrspace(1) %row, i32 %index
  %value = load float, ptr addrspace(1) %address
  %used = fneg float %value
  ret void
}
