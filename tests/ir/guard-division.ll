; RUN: weft-opt -passes=weft-guard-division %s | FileCheck %s

; CHECK-LABEL: @only_unknown_divisors_are_guarded
; CHECK: [[SAFE:%.+]] = select i1 {{%.+}}, i32 1, i32
; CHECK-NEXT: %q = udiv i32 %x, [[SAFE]]
; CHECK-NEXT: %r = udiv i32 %q, 7
define i32 @only_unknown_divisors_are_guarded(i32 %x, i32 %y) {
  %q = udiv i32 %x, %y
  %r = udiv i32 %q, 7
  ret i32 %r
}

; CHECK-LABEL: @signed_overflow_is_guarded_in_each_component
; CHECK: icmp eq <2 x i64> {{%.+}}, splat (i64 -1)
; CHECK: [[SAFE:%.+]] = select <2 x i1> {{%.+}}, <2 x i64> splat (i64 1),
; CHECK-NEXT: srem <2 x i64> {{%.+}}, [[SAFE]]
define <2 x i64> @signed_overflow_is_guarded_in_each_component(<2 x i64> %x, <2 x i64> %y) {
  %r = srem <2 x i64> %x, %y
  ret <2 x i64> %r
}
