; RUN: weft-opt -passes=weft-add-entry,weft-add-checks -width=4 -checks=out-of-bounds,misaligned %s | FileCheck %s

; A gang that is all in bounds accesses memory without a mask. Any other skips and reports lane by lane.
; CHECK-LABEL: define void @weft.entry
; CHECK: [[SLOT:%.+]] = getelementptr inbounds i8, ptr addrspace(2) %arguments, i64 16
; CHECK: [[BYTES:%.+]] = load i64, ptr addrspace(2) [[SLOT]]
; CHECK: [[OFFSET:%.+]] = mul i64 %{{.+}}, 4
; CHECK: [[ADDRESS:%.+]] = add i64 %{{.+}}, [[OFFSET]]
; CHECK: and i64 [[ADDRESS]], 7
; CHECK: call void @weft.check.fault(i32 0, i64 %{{.+}}, i32 3, i32 1, i64 [[OFFSET]], i64 8)
; CHECK: add i64 [[BYTES]], 1
; CHECK: [[FITS:%.+]] = icmp ult i64 [[OFFSET]],
; CHECK-NEXT: [[ALL:%.+]] = call i1 @weft.all(i1 [[FITS]])
; CHECK-NEXT: br i1 [[ALL]]
; CHECK: store <2 x i32>
; CHECK: br i1 [[FITS]]
; CHECK: store <2 x i32>
; CHECK: call void @weft.check.fault(i32 0, i64 %{{.+}}, i32 0, i32 1, i64 [[OFFSET]], i64 8)
; CHECK-NOT: store
define void @k(ptr addrspace(1) %out, i64 %i) {
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %i
  store <2 x i32> zeroinitializer, ptr addrspace(1) %at, align 8
  ret void
}
