; RUN: weft-opt -always -passes=weft-refill-lanes %s | FileCheck %s

; A lane either starts a work-item or goes on in the loop. One that returns takes the row's next place.
; CHECK-LABEL: @a_divergent_loop
; CHECK: {{^}}turn:
; CHECK: br i1 {{%.+}}, label %entry, label %loop
; CHECK: {{^}}item.done:
; CHECK: [[PLACE:%.+]] = atomicrmw add ptr {{%.+}}, i32 1
; CHECK-NEXT: [[INSIDE:%.+]] = icmp slt i32 [[PLACE]], 8
; CHECK-NEXT: br i1 [[INSIDE]], label %turn.done, label %row.done
define void @a_divergent_loop(ptr addrspace(2) %arguments, ptr addrspace(2) %context) {
entry:
  %lane = call i32 @weft.lane()
  br label %loop
loop:
  %state = phi i32 [%lane, %entry], [%next, %loop]
  %next = mul i32 %state, 69069
  %more = icmp sgt i32 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @a_barrier_forbids_it
; CHECK-NOT: turn
define void @a_barrier_forbids_it(ptr addrspace(2) %arguments, ptr addrspace(2) %context) {
entry:
  %lane = call i32 @weft.lane()
  br label %loop
loop:
  %state = phi i32 [%lane, %entry], [%next, %loop]
  %next = mul i32 %state, 69069
  %more = icmp sgt i32 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  call void @weft.barrier()
  ret void
}

declare i32 @weft.lane() memory(none)
declare void @weft.barrier() convergent
