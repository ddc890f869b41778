; REQUIRES: aarch64
; RUN: weft-opt -passes=weft-order-volatile %s | FileCheck %s --implicit-check-not=fence

; CHECK-LABEL: @global_flags_acquire_and_release
; CHECK: load volatile
; CHECK-NEXT: fence acquire
; CHECK: fence release
; CHECK-NEXT: store volatile
define void @global_flags_acquire_and_release(ptr addrspace(1) %flag, ptr addrspace(4) %next, ptr addrspace(1) %data) {
  %ready = load volatile i32, ptr addrspace(1) %flag
  store i32 %ready, ptr addrspace(1) %data
  store volatile i32 1, ptr addrspace(4) %next
  ret void
}

; CHECK-LABEL: @one_thread_has_local_and_private_memory_to_itself
define void @one_thread_has_local_and_private_memory_to_itself(ptr addrspace(3) %shared, ptr %own) {
  %x = load volatile i32, ptr addrspace(3) %shared
  store volatile i32 %x, ptr %own
  ret void
}
