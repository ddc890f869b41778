; RUN: weft-opt -passes=weft-inline-calls -bound-word=5 %s | FileCheck %s

; The slot at offset 16 is bound to 5, and the one at 32 is not bound.
; CHECK-LABEL: @entry
; CHECK-NOT: fdiv
; CHECK: store float 1.0
; CHECK: load i32, ptr addrspace(2) %unbound
; CHECK: fdiv
; CHECK: call void @rare(
define void @entry(ptr addrspace(2) %arguments, ptr %out, float %x) {
  %bound = getelementptr i8, ptr addrspace(2) %arguments, i64 16
  call void @read(ptr addrspace(2) %bound, ptr %out, float %x)
  %unbound = getelementptr i8, ptr addrspace(2) %arguments, i64 32
  call void @read(ptr addrspace(2) %unbound, ptr %out, float %x)
  call void @rare()
  ret void
}

define internal void @read(ptr addrspace(2) %image, ptr %out, float %x) {
  %word = call i32 @__weft_bound_word(ptr addrspace(2) %image)
  %simple = icmp eq i32 %word, 5
  br i1 %simple, label %one, label %other
one:
  store float 1.0, ptr %out
  ret void
other:
  %q = fdiv float 2.0, %x
  store float %q, ptr %out
  ret void
}

define internal void @rare() noinline {
  ret void
}

declare i32 @__weft_bound_word(ptr addrspace(2))
