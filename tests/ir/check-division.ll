; RUN: weft-opt -passes=weft-add-entry,weft-add-checks -width=1 -checks=integer-division %s | FileCheck %s

; A division without a result is only noted. It is reported where what comes of it is used, here by the store.
; CHECK-LABEL: define void @weft.entry
; CHECK: icmp eq i32 [[Y:%.+]], 0
; CHECK: icmp eq i32 [[Y]], -1
; CHECK-NOT: @weft.check.fault
; A constant that is safe needs no test, and one that is not must survive inlining.
; CHECK: sdiv i32 %{{.+}}, 3
; CHECK-NOT: @weft.check.fault
; CHECK: urem i32 %{{.+}}, 0
; CHECK: call void @weft.check.fault(
; CHECK: store i32
define void @k(ptr addrspace(1) %out, i32 %x, i32 %y) {
  %q = sdiv i32 %x, %y
  %third = sdiv i32 %q, 3
  %none = urem i32 %third, 0
  store i32 %none, ptr addrspace(1) %out
  ret void
}
