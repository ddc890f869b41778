; RUN: weft-opt -always -passes=weft-split-sums %s | FileCheck %s

; The factor goes to the buffer, in strips as the count is unknown, and each sum gets a loop that reads it back.
; CHECK-LABEL: @each_part_has_a_loop
; CHECK: store <4 x float> %x
; CHECK-NOT: fadd
; CHECK: {{^}}strip:
; CHECK: {{^}}sums.loop:
; CHECK: [[X:%.+]] = load <4 x float>
; CHECK-NEXT: %a.next = fadd <4 x float> %a, [[X]]
; CHECK: {{^}}sums.loop{{[0-9]+}}:
; CHECK: [[X:%.+]] = load <4 x float>
; CHECK-NEXT: %b.next = fsub <4 x float> %b, [[X]]
define <4 x float> @each_part_has_a_loop(ptr %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%i.next, %loop]
  %a = phi <4 x float> [zeroinitializer, %entry], [%a.next, %loop]
  %b = phi <4 x float> [zeroinitializer, %entry], [%b.next, %loop]
  %place = getelementptr float, ptr %in, i64 %i
  %x = load <4 x float>, ptr %place
  %a.next = fadd <4 x float> %a, %x
  %b.next = fsub <4 x float> %b, %x
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = fmul <4 x float> %a.next, %b.next
  ret <4 x float> %result
}

; There is one buffer.
; CHECK-LABEL: @only_the_inner_of_two_loops_is_split
; CHECK: {{^}}outer:
; CHECK-DAG: %a = phi
; CHECK-DAG: %b = phi
; CHECK: {{^}}inner:
; CHECK: {{^}}sums.loop:
; CHECK-NEXT: %c = phi
define <4 x i32> @only_the_inner_of_two_loops_is_split(ptr %in) {
entry:
  br label %outer
outer:
  %a = phi <4 x i32> [zeroinitializer, %entry], [%a.next, %latch]
  %b = phi <4 x i32> [zeroinitializer, %entry], [%b.next, %latch]
  br label %inner
inner:
  %c = phi <4 x i32> [zeroinitializer, %outer], [%c.next, %inner]
  %d = phi <4 x i32> [zeroinitializer, %outer], [%d.next, %inner]
  %x = load volatile <4 x i32>, ptr %in
  %c.next = add <4 x i32> %c, %x
  %d.next = xor <4 x i32> %d, %x
  %more = load volatile i1, ptr %in
  br i1 %more, label %inner, label %latch
latch:
  %a.next = add <4 x i32> %a, %c.next
  %b.next = add <4 x i32> %b, %d.next
  %again = load volatile i1, ptr %in
  br i1 %again, label %outer, label %exit
exit:
  %result = mul <4 x i32> %a.next, %b.next
  ret <4 x i32> %result
}
