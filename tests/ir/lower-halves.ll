; REQUIRES: x86
; RUN: weft-opt -cpu=x86-64-v3 -passes=weft-relax-halves,weft-lower-halves %s | FileCheck %s
; RUN: weft-opt -cpu=x86-64-v2 -passes=weft-lower-halves %s | FileCheck %s --check-prefix=SSE --implicit-check-not=fpext --implicit-check-not=fptrunc
; RUN: weft-opt -cpu=sapphirerapids -passes=weft-lower-halves %s | FileCheck %s --check-prefix=NATIVE --implicit-check-not=fpext

; CHECK-LABEL: @a_sum_stays_in_float
; CHECK: [[X:%.+]] = fpext <8 x half> %x to <8 x float>
; CHECK: loop:
; CHECK-NEXT: [[SUM:%.+]] = phi <8 x float> [ zeroinitializer, %entry ], [ [[NEXT:%.+]], %loop ]
; CHECK-NEXT: [[RAW:%.+]] = fadd <8 x float> [[SUM]], [[X]]
; CHECK-NEXT: [[HALF:%.+]] = fptrunc <8 x float> [[RAW]] to <8 x half>
; CHECK-NEXT: [[NEXT]] = fpext <8 x half> [[HALF]] to <8 x float>
; CHECK: done:
; CHECK-NEXT: fptrunc <8 x float> [[NEXT]] to <8 x half>
; SSE: phi <8 x float>
; NATIVE: fadd <8 x half> %sum, %x
define <8 x half> @a_sum_stays_in_float(<8 x half> %x, i1 %again) {
entry:
  br label %loop
loop:
  %sum = phi <8 x half> [ zeroinitializer, %entry ], [ %next, %loop ]
  %next = fadd <8 x half> %sum, %x
  br i1 %again, label %loop, label %done
done:
  ret <8 x half> %next
}

; CHECK-LABEL: @what_is_only_moved_keeps_its_bits
; CHECK-NEXT: %negated = fneg half %x
; CHECK-NEXT: %chosen = select i1 %c, half %negated, half %y
define half @what_is_only_moved_keeps_its_bits(i1 %c, half %x, half %y) {
  %negated = fneg half %x
  %chosen = select i1 %c, half %negated, half %y
  ret half %chosen
}

; CHECK-LABEL: @relaxed_code_rounds_only_at_the_end
; CHECK-NEXT: [[X:%.+]] = fpext half %x to float
; CHECK-NEXT: [[SUM:%.+]] = call contract float @llvm.fmuladd.f32(float [[X]], float [[X]], float [[X]])
; CHECK-NEXT: [[RESULT:%.+]] = fdiv contract float [[X]], [[SUM]]
; CHECK-NEXT: fptrunc float [[RESULT]] to half
define half @relaxed_code_rounds_only_at_the_end(half %x) {
  %sum = call fast half @_Z3madDhDhDh(half %x, half %x, half %x)
  %result = fdiv fast half %x, %sum
  ret half %result
}

declare half @_Z3madDhDhDh(half, half, half)
