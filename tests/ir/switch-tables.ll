; RUN: weft-opt -passes=weft-switch-tables %s | FileCheck %s

; A row for each of -1 to 5, with the default's constants in the hole at 2, and a last row for all other values.
; CHECK: @switch.table = private addrspace(2) constant [8 x { i32, float }]
; CHECK-SAME: { i32 10, float 1.0{{[^}]*}} }, {{[^,]*}}, float } { i32 11,
; CHECK-SAME: { i32 12,
; CHECK-SAME: { i32 99,
; CHECK-SAME: { i32 13,
; CHECK-SAME: { i32 14,
; CHECK-SAME: { i32 10,
; CHECK-SAME: { i32 99,

; CHECK-LABEL: @constants_become_a_table
; CHECK: [[OFFSET:%.+]] = sub i32 %x, -1
; CHECK: call i32 @llvm.umin.i32(i32 [[OFFSET]], i32 7)
; CHECK-NOT: switch i32
; CHECK: load i32, ptr addrspace(2)
; CHECK: load float, ptr addrspace(2)
define void @constants_become_a_table(i32 %x, ptr %whole, ptr %real) {
entry:
  switch i32 %x, label %done [ i32 -1, label %a  i32 0, label %b  i32 1, label %c
                               i32 3, label %d  i32 4, label %e  i32 5, label %a ]
a:
  br label %done
b:
  br label %done
c:
  br label %done
d:
  br label %done
e:
  br label %done
done:
  %n = phi i32 [ 99, %entry ], [ 10, %a ], [ 11, %b ], [ 12, %c ], [ 13, %d ], [ 14, %e ]
  %f = phi float [ 0.0, %entry ], [ 1.0, %a ], [ 2.0, %b ], [ 3.0, %c ], [ 4.0, %d ], [ 5.0, %e ]
  store i32 %n, ptr %whole
  store float %f, ptr %real
  ret void
}

; The shared case keeps only the promises that all made. The distant case stays as it is.
; CHECK-LABEL: @like_cases_share_their_code
; CHECK-NOT: mul nsw
; CHECK: [[FACTOR:%.+]] = load i32, ptr addrspace(2)
; CHECK-NEXT: mul i32 %y, [[FACTOR]]
; CHECK-NOT: mul
; CHECK: }
define i32 @like_cases_share_their_code(i32 %x, i32 %y) {
entry:
  switch i32 %x, label %done [ i32 0, label %a  i32 1, label %b  i32 2, label %a  i32 3, label %b
                               i32 4, label %a  i32 5, label %b  i32 1000, label %far ]
a:
  %p = mul nsw i32 %y, 3
  br label %done
b:
  %q = mul i32 %y, 5
  br label %done
far:
  br label %done
done:
  %r = phi i32 [ %y, %entry ], [ %p, %a ], [ %q, %b ], [ 7, %far ]
  ret i32 %r
}

; Divisors stay constants, but one look-up still tells which case to run.
; CHECK-LABEL: @unlike_cases_are_numbered
; CHECK: [[NUMBER:%.+]] = load i32, ptr addrspace(2)
; CHECK-NEXT: icmp eq i32 [[NUMBER]], 0
; CHECK: udiv i32 %y, 3
; CHECK: udiv i32 %y, 5
define i32 @unlike_cases_are_numbered(i32 %x, i32 %y) {
entry:
  switch i32 %x, label %b [ i32 0, label %a  i32 2, label %a  i32 4, label %a
                            i32 7, label %a  i32 9, label %a  i32 30, label %a ]
a:
  %p = udiv i32 %y, 3
  br label %done
b:
  %q = udiv i32 %y, 5
  br label %done
done:
  %r = phi i32 [ %p, %a ], [ %q, %b ]
  ret i32 %r
}

; CHECK-LABEL: @few_cases_are_compared
; CHECK-NEXT: entry:
; CHECK-NEXT: switch i32 %x
define i32 @few_cases_are_compared(i32 %x) {
entry:
  switch i32 %x, label %done [ i32 0, label %a  i32 1, label %b ]
a:
  br label %done
b:
  br label %done
done:
  %r = phi i32 [ 1, %entry ], [ 8, %a ], [ 3, %b ]
  ret i32 %r
}
