; RUN: weft-opt -passes=weft-add-entry,weft-add-checks -width=1 -checks=integer-division %s | FileCheck %s

; CHECK-LABEL: define void @weft.entry
; CHECK: icmp eq i32 [[Y:%.+]], 0
; CHECK: call void @weft.check.fault(i32 0, i64 %{{.+}}, i32 8, i32 0, i64 -1, i64 0)
; CHECK: icmp eq i32 [[Y]], -1
; CHECK: call void @weft.check.fault(i32 0, i64 %{{.+}}, i32 9, i32 0, i64 -1, i64 -2147483648)
; CHECK: sdiv i32
; A constant that is safe needs no test, and one that is not must survive inlining.
; CHECK-NEXT: sdiv i32 %{{.+}}, 3
; CHECK-NEXT: br i1 true
; CHECK: call void @weft.check.fault(i32 2, i64 %{{.+}}, i32 8,
define void @k(ptr addrspace(1) %out, i32 %x, i32 %y) {
  %q = sdiv i32 %x, %y
  %third = sdiv i32 %q, 3
  %none = urem i32 %third, 0
  store i32 %none, ptr addrspace(1) %out
  ret void
}
