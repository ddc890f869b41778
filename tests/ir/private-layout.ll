; RUN: weft-opt -passes=weft-private-layout %s | FileCheck %s

; CHECK-LABEL: @words_are_interleaved
; CHECK: %array = alloca [176 x i8]
; CHECK: [[LANE:%.+]] = zext i32
; CHECK: [[ROW:%.+]] = getelementptr i8, ptr %array
; CHECK-NEXT: [[OWN:%.+]] = getelementptr i32, ptr [[ROW]], i64 [[LANE]]
; CHECK-NEXT: load float, ptr [[OWN]]
define float @words_are_interleaved(i64 %i) {
  %array = alloca [10 x float]
  %element = getelementptr float, ptr %array, i64 %i
  %value = load float, ptr %element
  ret float %value
}

; CHECK-LABEL: @an_array_that_escapes_stays_whole
; CHECK: %array = alloca [672 x i8]
; CHECK: [[PAST_SLACK:%.+]] = getelementptr i8, ptr %array, i64 256
; CHECK: [[OWN:%.+]] = getelementptr [40 x i8], ptr [[PAST_SLACK]], i64
; CHECK-NEXT: call void @sink(ptr [[OWN]])
define void @an_array_that_escapes_stays_whole() {
  %array = alloca [10 x float]
  call void @sink(ptr %array)
  ret void
}

declare void @sink(ptr)
