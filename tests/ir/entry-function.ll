; RUN: weft-opt -passes=weft-add-entry,weft-isolate-entry %s | FileCheck %s

; CHECK: target triple = "{{x86_64|aarch64}}
; CHECK-NOT: @unreached
; CHECK: define internal void @weft.own.k(ptr addrspace(1) %buffer, ptr addrspace(3) %shared, ptr %record)
; CHECK-NOT: @unreached
; CHECK: define void @weft.entry(
; CHECK: [[BUFFER:%.+]] = load ptr addrspace(1), ptr addrspace(2)
; CHECK: [[SHARED:%.+]] = getelementptr inbounds i8, ptr addrspace(3)
; CHECK: [[COPY:%.+]] = alloca [3 x i32]
; CHECK: call void @llvm.memcpy{{.*}}[[COPY]], {{.*}}i64 12
; CHECK: call void @weft.own.k(ptr addrspace(1) [[BUFFER]], ptr addrspace(3) [[SHARED]], ptr [[COPY]])
define spir_kernel void @k(ptr addrspace(1) noalias %buffer, ptr addrspace(3) %shared, ptr byval([3 x i32]) %record) {
  ret void
}

define void @unreached() {
  ret void
}
