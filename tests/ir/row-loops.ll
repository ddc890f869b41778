; RUN: weft-opt -passes=weft-row-loops %s | FileCheck %s

declare i32 @weft.lane() memory(none)

; CHECK-LABEL: @even_rows_are_unrolled
; CHECK-COUNT-4: load float
define float @even_rows_are_unrolled(ptr addrspace(1) %rows, i32 %n) {
entry:
  %lane = call i32 @weft.lane()
  %start = mul i32 %lane, %n
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %index = add i32 %start, %i
  %address = getelementptr float, ptr addrspace(1) %rows, i32 %index
  %value = load float, ptr addrspace(1) %address
  %more = fadd float %sum, %value
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  %total = phi float [ %more, %loop ]
  ret float %total
}

; CHECK-LABEL: @ragged_rows_are_outlined
; CHECK-NOT: load
; CHECK: call { float } @weft.row(
; CHECK-LABEL: define internal { float } @weft.row(
; CHECK: load float
define float @ragged_rows_are_outlined(ptr addrspace(1) %rows, i32 %n) {
entry:
  %lane = call i32 @weft.lane()
  %start = mul i32 %lane, %n
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %index = add i32 %start, %i
  %address = getelementptr float, ptr addrspace(1) %rows, i32 %index
  %value = load float, ptr addrspace(1) %address
  %more = fadd float %sum, %value
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %lane
  br i1 %again, label %loop, label %exit
exit:
  %total = phi float [ %more, %loop ]
  ret float %total
}
