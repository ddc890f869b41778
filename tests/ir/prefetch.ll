; RUN: weft-opt -always -passes=weft-prefetch %s | FileCheck %s

; The second load's address depends on memory, so it cannot be known ahead.
; CHECK-LABEL: @a_path_is_followed_ahead
; CHECK: [[STEPS:%.+]] = fmul float %step, 4.0
; CHECK-NEXT: [[LATER:%.+]] = fadd float %place, [[STEPS]]
; CHECK-NEXT: [[INDEX:%.+]] = fptosi float [[LATER]]
; CHECK-NEXT: [[ADDRESS:%.+]] = getelementptr i32, ptr addrspace(1) %in, i32 [[INDEX]]
; CHECK-NEXT: call void @llvm.prefetch.p1(ptr addrspace(1) [[ADDRESS]]
; CHECK-NOT: call void @llvm.prefetch
; CHECK: ret void
define void @a_path_is_followed_ahead(ptr addrspace(1) %in) {
entry:
  %lane = call i32 @weft.lane()
  %step = sitofp i32 %lane to float
  br label %loop
loop:
  %place = phi float [0.0, %entry], [%next, %loop]
  %index = fptosi float %place to i32
  %address = getelementptr i32, ptr addrspace(1) %in, i32 %index
  %link = load i32, ptr addrspace(1) %address
  %linked = getelementptr i32, ptr addrspace(1) %address, i32 %link
  %value = load i32, ptr addrspace(1) %linked
  %next = fadd float %place, %step
  %more = icmp ne i32 %value, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare i32 @weft.lane() memory(none)
