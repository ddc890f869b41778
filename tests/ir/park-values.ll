; RUN: weft-opt -passes=weft-park-values %s | FileCheck %s

; The old value of %late is read after its new one is made, so the two cannot share a place.
; CHECK-LABEL: @a_sum_lives_in_memory
; CHECK: [[SLOT:%.+]] = alloca <4 x i32>
; CHECK-NEXT: store <4 x i32> %x, ptr [[SLOT]]
; CHECK-NOT: %sum = phi
; CHECK: %late = phi
; CHECK: [[OLD:%.+]] = load <4 x i32>, ptr [[SLOT]]
; CHECK-NEXT: %sum.next = add <4 x i32> [[OLD]], %x
; CHECK-NEXT: store <4 x i32> %sum.next, ptr [[SLOT]]
; CHECK: [[LAST:%.+]] = load <4 x i32>, ptr [[SLOT]]
; CHECK-NEXT: ret <4 x i32> [[LAST]]
define <4 x i32> @a_sum_lives_in_memory(<4 x i32> %x, ptr %p, i1 %more) {
entry:
  br label %loop
loop:
  %sum = phi <4 x i32> [%x, %entry], [%sum.next, %latch]
  %late = phi <4 x i32> [%x, %entry], [%late.next, %latch]
  call void @weft.barrier()
  br label %latch
latch:
  %sum.next = add <4 x i32> %sum, %x
  %late.next = load <4 x i32>, ptr %p
  store <4 x i32> %late, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret <4 x i32> %sum.next
}

declare void @weft.barrier() convergent
