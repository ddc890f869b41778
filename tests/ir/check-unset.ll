; RUN: weft-opt -passes=weft-add-entry,weft-add-checks -width=1 -checks=uninitialized %s | FileCheck %s

; A variable that is set on one path has its shadow in a phi, and its value on the other is 0 instead of undefined.
; CHECK-LABEL: define void @weft.entry
; CHECK-DAG: [[UNSET:%.+]] = phi i32 [ 0, %set.i ], [ -1, %{{.+}} ]
; CHECK-DAG: phi i32 [ 7, %set.i ], [ 0, %{{.+}} ]
; CHECK: [[SHIFTED:%.+]] = shl i32 [[UNSET]], 8
; CHECK: [[FAULTY:%.+]] = icmp ne i32 [[SHIFTED]], 0
; CHECK-NEXT: store i32 -1, ptr addrspace(1)
; CHECK-NEXT: br i1 [[FAULTY]]
; CHECK: call void @weft.check.fault(i32 0, i64 %{{.+}}, i32 7, i32 1,
define void @k(ptr addrspace(1) %out, i1 %sets) {
  %x = alloca i32
  br i1 %sets, label %set, label %use
set:
  store i32 7, ptr %x
  br label %use
use:
  %value = load i32, ptr %x
  %shifted = shl i32 %value, 8
  store i32 %shifted, ptr addrspace(1) %out
  ret void
}
