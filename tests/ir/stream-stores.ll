; RUN: weft-opt -passes=weft-stream-stores,weft-fence-streams %s | FileCheck %s %if x86 %{ --check-prefixes=CHECK,X86 %}

; CHECK-LABEL: @a_whole_line_streams_if_it_is_aligned
; CHECK: and i64 {{%.+}}, 63
; CHECK: store <16 x float> %x, ptr addrspace(1) %out, align 64, !nontemporal
; CHECK: store <16 x float> %x, ptr addrspace(1) %out, align 1{{$}}
; X86: @llvm.x86.sse.sfence
; X86-NEXT: ret void
define void @a_whole_line_streams_if_it_is_aligned(ptr addrspace(1) %out, <16 x float> %x) {
  store <16 x float> %x, ptr addrspace(1) %out, align 1
  ret void
}

; CHECK-LABEL: @memory_that_may_be_read_does_not
; CHECK-NOT: nontemporal
; CHECK: ret void
define void @memory_that_may_be_read_does_not(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load <16 x float>, ptr addrspace(1) %in, align 1
  store <16 x float> %x, ptr addrspace(1) %out, align 1
  ret void
}
