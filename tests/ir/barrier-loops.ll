; RUN: weft-opt -passes=weft-barrier-loops %s | FileCheck %s

declare void @weft.barrier() convergent

; CHECK-LABEL: @a_jump_back_before_the_barrier_is_an_inner_loop
; CHECK: again.outer:
; CHECK: br i1 %retry, label %again, label %meet
; CHECK: br i1 %more, label %again.outer, label %done
define void @a_jump_back_before_the_barrier_is_an_inner_loop(i1 %retry, i1 %more) {
entry:
  br label %again
again:
  br i1 %retry, label %again, label %meet
meet:
  call void @weft.barrier()
  br i1 %more, label %again, label %done
done:
  ret void
}

; CHECK-LABEL: @jumps_back_past_the_same_barriers_stay_one_loop
; CHECK-NOT: outer
define void @jumps_back_past_the_same_barriers_stay_one_loop(i1 %retry, i1 %more) {
entry:
  br label %again
again:
  call void @weft.barrier()
  br i1 %retry, label %again, label %rest
rest:
  br i1 %more, label %again, label %done
done:
  ret void
}
