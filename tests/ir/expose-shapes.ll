; RUN: weft-opt -passes=weft-expose-shapes,adce,print-shapes %s | FileCheck %s

; Four lanes share id / 4, but not id / 2.
; CHECK: ; shared: uniform
; CHECK-NOT: ; apart: uniform
; CHECK-LABEL: @scaled_quotients
; CHECK: lshr i32 %id, 2
; CHECK: %kept = and i32 %id.half, 7
define void @scaled_quotients(ptr %out) {
  %gang = call i32 @weft.gang(i32 0)
  %lane = call i32 @weft.lane()
  %id = add nuw nsw i32 %gang, %lane
  %id.half = lshr i32 %id, 1
  %even = and i32 %id.half, -2
  %shared = add i32 %even, 1
  store i32 %shared, ptr %out
  %kept = and i32 %id.half, 7
  %apart = add i32 %kept, 1
  store i32 %apart, ptr %out
  ret void
}

declare i32 @weft.gang(i32) memory(none) speculatable nounwind willreturn
declare i32 @weft.lane() memory(none)
