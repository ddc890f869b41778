; RUN: weft-opt -passes=weft-work-item-loops %s | FileCheck %s

; The loop's body is reached from the start and from the barrier, and is still there only once. Of the values that
; cross the barrier, the address is computed again, the counter stays in a register, and only %x is stored.
; CHECK-LABEL: @entry
; CHECK: %x = load float
; CHECK: store float %x, ptr %
; CHECK-NOT: store i32
; CHECK-NOT: store ptr
; CHECK-NOT: %x = load
; CHECK-NOT: call
; CHECK: dispatch:
; CHECK: icmp ult i32 {{%.+}}, 8
; CHECK-NOT: %x = load
; CHECK-NOT: store
; CHECK: declare
define void @entry(ptr addrspace(2) %arguments, ptr addrspace(2) %context) {
entry:
  %data = load ptr addrspace(1), ptr addrspace(2) %arguments
  %gang = call i32 @weft.gang(i32 0)
  %own = getelementptr float, ptr addrspace(1) %data, i32 %gang
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = load float, ptr addrspace(1) %own
  call void @weft.barrier()
  store float %x, ptr addrspace(1) %own
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, 5
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare i32 @weft.gang(i32) memory(none) speculatable nounwind willreturn
declare void @weft.barrier()
