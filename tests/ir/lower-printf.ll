; RUN: weft-opt -passes=weft-lower-printf %s | FileCheck %s

; CHECK-LABEL: @arguments_are_packed
; CHECK: alloca
; CHECK-DAG: store i64
; CHECK-DAG: call ptr @weft.printf_buffer()
; CHECK-NOT: call {{.*}}@printf(
define i32 @arguments_are_packed(ptr addrspace(2) %format, i32 %x) {
  %status = call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) %format, i32 %x)
  ret i32 %status
}

declare i32 @printf(ptr addrspace(2), ...)
