; RUN: weft-opt -passes=weft-promote-masks %s | FileCheck %s

; CHECK-LABEL: @a_mask_crosses_blocks_at_full_width
; CHECK: phi <4 x i32> [ splat (i32 -1), %entry ], [ [[NEXT:%.+]], %loop ]
; CHECK-NOT: phi <4 x i1>
; CHECK: [[NEXT]] = and <4 x i32>
; CHECK: icmp slt <4 x i32> [[NEXT]], zeroinitializer
define void @a_mask_crosses_blocks_at_full_width(ptr %data) {
entry:
  br label %loop
loop:
  %mask = phi <4 x i1> [ splat (i1 true), %entry ], [ %next, %loop ]
  %x = load <4 x float>, ptr %data
  %small = fcmp olt <4 x float> %x, zeroinitializer
  %next = select <4 x i1> %mask, <4 x i1> %small, <4 x i1> zeroinitializer
  %bits = bitcast <4 x i1> %next to i4
  %any = icmp ne i4 %bits, 0
  br i1 %any, label %loop, label %exit
exit:
  ret void
}
