; RUN: weft-opt -passes=weft-add-entry,weft-inline-calls,weft-interleave-local %s | FileCheck %s

; Words are interleaved, so a wider access is split. No other lane sees the word that an atomic updates.
; CHECK-LABEL: define void @weft.entry
; CHECK: [[NUMBER:%.+]] = call {{.*}}i32 @weft.lane()
; CHECK-NEXT: [[LANE:%.+]] = zext i32 [[NUMBER]]
; CHECK-NOT: atomicrmw
; CHECK: mul i64 {{%.+}}, 4
; CHECK: [[OWN:%.+]] = getelementptr i32, ptr addrspace(3) {{%.+}}, i64 [[LANE]]
; CHECK-NEXT: load i32, ptr addrspace(3) [[OWN]]
; CHECK-COUNT-3: store i32
; CHECK-NEXT: {{br|ret}}
define spir_kernel void @k(ptr addrspace(3) %tile, i64 %i) {
  %word = getelementptr i32, ptr addrspace(3) %tile, i64 %i
  %old = atomicrmw add ptr addrspace(3) %word, i32 1 seq_cst
  %wide = zext i32 %old to i64
  store i64 %wide, ptr addrspace(3) %tile
  ret void
}
