; RUN: weft-opt -passes=weft-wrapping-indices %s | FileCheck %s

; CHECK-LABEL: @only_the_ring_is_kept_scalar
; CHECK: label %ring, label %row, !llvm.loop
; CHECK: label %row, label %exit{{$}}
; CHECK: !{!"llvm.loop.isvectorized", i32 1}
define void @only_the_ring_is_kept_scalar(ptr %out, i32 %n) {
entry:
  br label %ring
ring:
  %i = phi i32 [0, %entry], [%i.next, %ring]
  %turn = and i32 %i, 31
  %slot = getelementptr i32, ptr %out, i32 %turn
  store i32 %i, ptr %slot
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %ring, label %row
row:
  %j = phi i32 [0, %ring], [%j.next, %row]
  %element = getelementptr i32, ptr %out, i32 %j
  %low = and i32 %j, 31
  store i32 %low, ptr %element
  %j.next = add i32 %j, 1
  %again = icmp ult i32 %j.next, %n
  br i1 %again, label %row, label %exit
exit:
  ret void
}
