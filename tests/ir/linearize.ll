; RUN: weft-opt -passes=weft-linearize %s | FileCheck %s

; CHECK-LABEL: @a_cheap_side_runs_without_a_test
; CHECK-NOT: br i1
; CHECK: select i1 {{%.+}}, i32 %doubled,
; CHECK-NOT: br i1
; CHECK: ret void
define void @a_cheap_side_runs_without_a_test(ptr %out, i32 %n) {
entry:
  %lane = call i32 @weft.lane()
  %low = icmp ult i32 %lane, %n
  br i1 %low, label %then, label %join
then:
  %doubled = shl i32 %lane, 1
  br label %join
join:
  %value = phi i32 [ %doubled, %then ], [ 0, %entry ]
  store i32 %value, ptr %out
  ret void
}

; CHECK-LABEL: @a_store_is_skipped_with_no_lane_and_a_uniform_branch_stays
; CHECK: br i1 %flag
; CHECK: then:
; CHECK-NEXT: call void @weft.mask(i1 [[MASK:%.+]])
; CHECK-NEXT: store
; CHECK: join:
; CHECK-NOT: weft.mask
; CHECK: [[ANY:%.+]] = call i1 @weft.any(i1 [[MASK]])
; CHECK-NEXT: br i1 [[ANY]], label %then,
define void @a_store_is_skipped_with_no_lane_and_a_uniform_branch_stays(ptr %out, i32 %n, i1 %flag) {
entry:
  %lane = call i32 @weft.lane()
  br i1 %flag, label %test, label %join
test:
  %low = icmp ult i32 %lane, %n
  br i1 %low, label %then, label %join
then:
  store i32 1, ptr %out
  br label %join
join:
  ret void
}

; CHECK-LABEL: @a_divergent_loop_runs_while_any_lane_does
; CHECK: loop:
; CHECK: select i1 {{%.+}}, i32 %next,
; CHECK: [[ANY:%.+]] = call i1 @weft.any
; CHECK-NEXT: br i1 [[ANY]], label %loop.enter,
define void @a_divergent_loop_runs_while_any_lane_does(ptr %out) {
entry:
  %lane = call i32 @weft.lane()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %lane
  br i1 %more, label %loop, label %exit
exit:
  %last = phi i32 [ %next, %loop ]
  store i32 %last, ptr %out
  ret void
}

declare i32 @weft.lane()

; CHECK-LABEL: @a_rare_side_stays_rare
; CHECK: [[ANY:%.+]] = call i1 @weft.any(
; CHECK-NEXT: br i1 [[ANY]], label %then, label %{{.+}}, !prof [[UNLIKELY:![0-9]+]]
; CHECK: [[UNLIKELY]] = !{!"branch_weights", i32 1, i32 {{[0-9][0-9][0-9][0-9]+}}}
define void @a_rare_side_stays_rare(ptr %out, i32 %n) {
entry:
  %lane = call i32 @weft.lane()
  %common = icmp ult i32 %lane, %n
  br i1 %common, label %join, label %then, !prof !{!"branch_weights", i32 2000, i32 1}
then:
  store i32 1, ptr %out
  br label %join
join:
  ret void
}
