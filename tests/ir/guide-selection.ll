; REQUIRES: x86
; RUN: weft-opt -passes=weft-guide-selection %s | FileCheck %s

; CHECK-LABEL: @zero_is_hidden_from_a_maximum
; CHECK: [[ZERO:%.+]] = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> zeroinitializer)
; CHECK-NEXT: [[ABOVE:%.+]] = fcmp ogt <16 x float> %x, [[ZERO]]
; CHECK-NEXT: select <16 x i1> [[ABOVE]], <16 x float> %x, <16 x float> [[ZERO]]
define <16 x float> @zero_is_hidden_from_a_maximum(<16 x float> %x) {
  %above = fcmp ogt <16 x float> %x, zeroinitializer
  %part = select <16 x i1> %above, <16 x float> %x, <16 x float> zeroinitializer
  ret <16 x float> %part
}

; CHECK-LABEL: @both_halves_come_from_one_shuffle
; CHECK: shufflevector <8 x i16> {{%.+}}, <8 x i16> poison, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 1, i32 3, i32 5, i32 7>
; CHECK: [[LOW:%.+]] = shufflevector <8 x half> {{%.+}}, <8 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
; CHECK: [[HIGH:%.+]] = shufflevector <8 x half> {{%.+}}, <8 x half> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
; CHECK: %first = fpext <4 x half> [[LOW]]
; CHECK: %second = fpext <4 x half> [[HIGH]]
define <4 x float> @both_halves_come_from_one_shuffle(<4 x i32> %words) {
  %low = trunc <4 x i32> %words to <4 x i16>
  %low.half = bitcast <4 x i16> %low to <4 x half>
  %first = fpext <4 x half> %low.half to <4 x float>
  %shifted = lshr <4 x i32> %words, splat (i32 16)
  %high = trunc <4 x i32> %shifted to <4 x i16>
  %high.half = bitcast <4 x i16> %high to <4 x half>
  %second = fpext <4 x half> %high.half to <4 x float>
  %difference = fsub <4 x float> %first, %second
  ret <4 x float> %difference
}
