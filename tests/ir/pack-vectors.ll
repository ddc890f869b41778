; RUN: weft-opt -passes=weft-pack-vectors,weft-widen -width=4 -slack %s | FileCheck %s

; CHECK-LABEL: @alike_components_need_no_shuffle
; CHECK: load <4 x i64>
; CHECK-COUNT-2: fmul <4 x float>
; CHECK: store <4 x i64>
define void @alike_components_need_no_shuffle(ptr addrspace(1) %data) {
  %lane = call i32 @weft.lane()
  %place = getelementptr <2 x float>, ptr addrspace(1) %data, i32 %lane
  %old = load <2 x float>, ptr addrspace(1) %place
  %x = extractelement <2 x float> %old, i64 0
  %y = extractelement <2 x float> %old, i64 1
  %x2 = fmul float %x, 2.0
  %y3 = fmul float %y, 3.0
  %half = insertelement <2 x float> poison, float %x2, i64 0
  %new = insertelement <2 x float> %half, float %y3, i64 1
  store <2 x float> %new, ptr addrspace(1) %place
  ret void
}

; CHECK-LABEL: @mixed_components_are_taken_apart
; CHECK: load <8 x float>
; CHECK: fadd <4 x float>
define void @mixed_components_are_taken_apart(ptr addrspace(1) %data, ptr addrspace(1) %out) {
  %lane = call i32 @weft.lane()
  %place = getelementptr <2 x float>, ptr addrspace(1) %data, i32 %lane
  %old = load <2 x float>, ptr addrspace(1) %place
  %x = extractelement <2 x float> %old, i64 0
  %y = extractelement <2 x float> %old, i64 1
  %sum = fadd float %x, %y
  %result = getelementptr float, ptr addrspace(1) %out, i32 %lane
  store float %sum, ptr addrspace(1) %result
  ret void
}

declare i32 @weft.lane() memory(none)
