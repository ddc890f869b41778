; REQUIRES: x86
; RUN: weft-opt -passes=weft-widen -cpu=sapphirerapids %s | FileCheck %s

; CHECK-LABEL: @masks_and_gathers_are_instructions
; CHECK-NOT: br
; CHECK: @llvm.masked.load.v4i32
; CHECK: [[FROM:%.+]] = getelementptr [4 x i8], ptr addrspace(1) %data, <4 x i32>
; CHECK: @llvm.masked.gather.v4i32{{.*}}[[FROM]]
; CHECK-NOT: br
; CHECK: @llvm.masked.store.v4i32
define void @masks_and_gathers_are_instructions(ptr addrspace(1) %data, i32 %n) {
  %lane = call i32 @weft.lane()
  %active = icmp ult i32 %lane, %n
  call void @weft.mask(i1 %active)
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %lane
  %index = load i32, ptr addrspace(1) %own
  %wide = sext i32 %index to i64
  %from = getelementptr i32, ptr addrspace(1) %data, i64 %wide
  %value = load i32, ptr addrspace(1) %from
  store i32 %value, ptr addrspace(1) %own
  ret void
}

declare i32 @weft.lane()
declare void @weft.mask(i1)
