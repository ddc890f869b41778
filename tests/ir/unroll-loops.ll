; RUN: weft-opt -passes=weft-unroll-loops %s | FileCheck %s

; CHECK-LABEL: @a_loop_over_a_private_array_is_unrolled
; CHECK-NOT: phi
; CHECK: store i32 99
define void @a_loop_over_a_private_array_is_unrolled() {
entry:
  %array = alloca [100 x i32]
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i32, ptr %array, i32 %i
  store i32 %i, ptr %element
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @the_same_loop_over_a_buffer_stays
; CHECK: %i = phi
define void @the_same_loop_over_a_buffer_stays(ptr addrspace(1) %buffer) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i32, ptr addrspace(1) %buffer, i32 %i
  store i32 %i, ptr addrspace(1) %element
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @a_loop_of_very_many_image_reads_stays
; CHECK: %i = phi
declare i1 @weft.all(i1) convergent
define void @a_loop_of_very_many_image_reads_stays() {
entry:
  %array = alloca [100 x i1]
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inside = call i1 @weft.all(i1 true)
  %element = getelementptr i1, ptr %array, i32 %i
  store i1 %inside, ptr %element
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
