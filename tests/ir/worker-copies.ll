; RUN: weft-opt -passes=weft-add-entry,weft-inline-calls,weft-worker-copies,weft-local-atomics %s | FileCheck %s

; Only the first buffer gets a branch to a plain update.
; CHECK-LABEL: define void @weft.entry
; CHECK: [[BIT:%.+]] = and i32 {{%.+}}, 1
; CHECK-NEXT: [[COPIED:%.+]] = icmp ne i32 [[BIT]], 0
; CHECK-NEXT: br i1 [[COPIED]]
; CHECK: load i32, ptr addrspace(1) %bin
; CHECK: store i32 {{%.+}}, ptr addrspace(1) %bin
; CHECK: atomicrmw add ptr addrspace(1) %bin
; CHECK: br label
; CHECK-NOT: br
; CHECK: ret void
define spir_kernel void @k(ptr addrspace(1) %bins, ptr addrspace(1) %used, ptr addrspace(1) %read,
                           ptr addrspace(1) %mixed, ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %i) {
  %bin = getelementptr i32, ptr addrspace(1) %bins, i64 %i
  atomicrmw add ptr addrspace(1) %bin, i32 1 seq_cst

  %ticket = atomicrmw add ptr addrspace(1) %used, i32 1 seq_cst

  atomicrmw add ptr addrspace(1) %read, i32 %ticket seq_cst
  %seen = load i32, ptr addrspace(1) %read

  atomicrmw add ptr addrspace(1) %mixed, i32 %seen seq_cst
  atomicrmw max ptr addrspace(1) %mixed, i32 1 seq_cst

  %first = icmp eq i64 %i, 0
  %either = select i1 %first, ptr addrspace(1) %a, ptr addrspace(1) %b
  atomicrmw add ptr addrspace(1) %either, i32 1 seq_cst
  ret void
}
