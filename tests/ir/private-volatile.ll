; RUN: weft-opt -passes=weft-drop-private-volatile %s | FileCheck %s --check-prefixes=CHECK,STRICT
; RUN: sed 's/= fadd/= fadd reassoc/' %s | weft-opt -passes=weft-drop-private-volatile - \
; RUN:   | FileCheck %s --check-prefixes=CHECK,RELAXED

; CHECK-LABEL: @only_private_memory_loses_it
; CHECK-NEXT: load volatile i32, ptr addrspace(3) %shared
; CHECK-NEXT: store i32 %word, ptr %own
; STRICT-NEXT: load float, ptr %own
; RELAXED-NEXT: load volatile float, ptr %own
define float @only_private_memory_loses_it(ptr %own, ptr addrspace(3) %shared) {
  %word = load volatile i32, ptr addrspace(3) %shared
  store volatile i32 %word, ptr %own
  %real = load volatile float, ptr %own
  %sum = fadd float %real, 1.0
  ret float %sum
}
