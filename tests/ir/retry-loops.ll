; RUN: weft-opt -passes=weft-retry-loops,adce,simplifycfg %s | FileCheck %s

; CHECK-LABEL: @a_sum_and_its_first_read_become_one_update
; CHECK-NEXT: entry:
; CHECK-NEXT: atomicrmw fadd ptr addrspace(1) %p, float %x
; CHECK-NEXT: ret void
define void @a_sum_and_its_first_read_become_one_update(ptr addrspace(1) %p, float %x) {
entry:
  %guess = load volatile i32, ptr addrspace(1) %p
  br label %retry
retry:
  %old = phi i32 [ %guess, %entry ], [ %found, %retry ]
  %real = bitcast i32 %old to float
  %sum = fadd float %x, %real
  %new = bitcast float %sum to i32
  %pair = cmpxchg ptr addrspace(1) %p, i32 %old, i32 %new seq_cst seq_cst
  %found = extractvalue { i32, i1 } %pair, 0
  %lost = icmp ne i32 %found, %old
  br i1 %lost, label %retry, label %done
done:
  ret void
}

; CHECK-LABEL: @a_step_that_depends_on_the_old_value_stays
; CHECK: cmpxchg
define void @a_step_that_depends_on_the_old_value_stays(ptr addrspace(1) %p) {
entry:
  br label %retry
retry:
  %old = load i32, ptr addrspace(1) %p
  %half = lshr i32 %old, 1
  %new = add i32 %old, %half
  %pair = cmpxchg ptr addrspace(1) %p, i32 %old, i32 %new seq_cst seq_cst
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %done, label %retry
done:
  ret void
}

; CHECK-LABEL: @waiting_for_a_turn_stays
; CHECK: cmpxchg
define void @waiting_for_a_turn_stays(ptr addrspace(1) %p, i32 %turn) {
entry:
  br label %retry
retry:
  %new = add i32 %turn, 1
  %pair = cmpxchg ptr addrspace(1) %p, i32 %turn, i32 %new seq_cst seq_cst
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %done, label %retry
done:
  ret void
}

; CHECK-LABEL: @a_loop_whose_old_value_is_used_stays
; CHECK: cmpxchg
define i32 @a_loop_whose_old_value_is_used_stays(ptr addrspace(1) %p) {
entry:
  br label %retry
retry:
  %old = load volatile i32, ptr addrspace(1) %p
  %new = add i32 %old, 1
  %pair = cmpxchg ptr addrspace(1) %p, i32 %old, i32 %new seq_cst seq_cst
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %done, label %retry
done:
  ret i32 %old
}
