; RUN: weft-opt -passes=weft-generic-pointers %s | FileCheck %s

declare i32 @weft.space_of(ptr addrspace(4))

; CHECK-LABEL: @a_cast_answers_and_is_seen_through
; CHECK: store volatile i32 3, ptr addrspace(3) %near
define void @a_cast_answers_and_is_seen_through(ptr addrspace(3) %near) {
  %generic = addrspacecast ptr addrspace(3) %near to ptr addrspace(4)
  %space = call i32 @weft.space_of(ptr addrspace(4) %generic)
  store volatile i32 %space, ptr addrspace(4) %generic
  ret void
}

; CHECK-LABEL: @any_other_pointer_is_left_for_the_run
; CHECK: call i32 @weft.space_of
define i32 @any_other_pointer_is_left_for_the_run(ptr addrspace(4) %generic) {
  %space = call i32 @weft.space_of(ptr addrspace(4) %generic)
  ret i32 %space
}
