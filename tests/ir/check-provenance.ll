; RUN: weft-opt -passes=weft-add-entry,weft-add-checks -width=1 -checks=out-of-bounds %s | FileCheck %s

; A chosen pointer has a chosen object, and one that is stored in private memory takes its object along.
; CHECK-LABEL: define void @weft.entry
; CHECK: [[OBJECT:%.+]] = select i1 %{{.+}}, i32 1, i32 2
; CHECK: [[WIDE:%.+]] = zext i32 [[OBJECT]] to i64
; CHECK: shl i64 [[WIDE]], 48
; CHECK: store i64 %{{.+}}, ptr %table
; CHECK: load i64, ptr %table
; CHECK: lshr i64 %{{.+}}, 48
; The loaded pointer may be a plain address, which is held to its SVM allocation. The member array has 12 bytes.
; CHECK: [[SVM:%.+]] = call i64 @weft.check.svmBytes(
; CHECK: [[OUTER:%.+]] = select i1 %{{.+}}, i64 [[SVM]], i64 4611686018427387904
; CHECK: [[BYTES:%.+]] = select i1 %{{.+}}, i64 12, i64 [[OUTER]]
; A report has the array's size if the access is within the object, and else the 4 bytes of the access.
; CHECK: [[SIZE:%.+]] = select i1 %{{.+}}, i64 [[BYTES]], i64 4{{$}}
; CHECK-NEXT: call void @weft.check.fault({{.+}}, i64 [[SIZE]])
; CHECK-NOT: call {{.*}}@weft.note
%Record = type { i32, [3 x i32] }

define void @k(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %i) {
  %table = alloca [2 x ptr addrspace(1)]
  %first = icmp eq i64 %i, 0
  %chosen = select i1 %first, ptr addrspace(1) %a, ptr addrspace(1) %b
  store ptr addrspace(1) %chosen, ptr %table
  %record = load ptr addrspace(1), ptr %table
  %member = getelementptr %Record, ptr addrspace(1) %record, i32 0, i32 1
  %element = getelementptr [3 x i32], ptr addrspace(1) %member, i64 0, i64 %i
  store i32 0, ptr addrspace(1) %element
  ret void
}
