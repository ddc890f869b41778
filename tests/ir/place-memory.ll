; RUN: weft-opt -passes=weft-local-atomics,weft-local-variables,weft-forget-alignment %s | FileCheck %s

@flag = internal addrspace(3) global i8 poison, align 1
@bins = internal addrspace(3) global [4 x i32] poison, align 16

; CHECK-NOT: global
; CHECK-LABEL: @entry
; CHECK: [[MEMORY:%.+]] = load ptr addrspace(3), ptr addrspace(2)
; CHECK: [[BINS:%.+]] = getelementptr inbounds i8, ptr addrspace(3) [[MEMORY]], i64 16
; CHECK: load i32, ptr addrspace(3) [[BINS]]
; CHECK-NOT: atomicrmw add ptr addrspace(3)
; CHECK: atomicrmw add ptr addrspace(1)
; CHECK: store <4 x i32> zeroinitializer, ptr addrspace(1) null, align 8
define void @entry(ptr addrspace(2) %arguments, ptr addrspace(2) %context) {
  store i8 1, ptr addrspace(3) @flag
  %a = atomicrmw add ptr addrspace(3) @bins, i32 1 monotonic
  %b = atomicrmw add ptr addrspace(1) null, i32 1 monotonic
  store <4 x i32> zeroinitializer, ptr addrspace(1) null, align 16
  ret void
}
