; RUN: weft-opt -width=8 -passes=weft-widen %s | FileCheck %s

declare i32 @weft.lane()
declare i32 @weft.subgroup.shuffle(i32, i32) convergent
declare i32 @weft.subgroup.ballot(i1) convergent
declare float @weft.subgroup.reduce.f32(float, i32, i32) convergent

; CHECK-LABEL: @a_broadcast_is_one_scalar
; CHECK: extractelement <8 x i32> {{.*}}, i32 3
; CHECK-NEXT: [[WORD:%.*]] = freeze i32
; CHECK: store i32 [[WORD]]
define void @a_broadcast_is_one_scalar(ptr addrspace(1) %out) {
  %lane = call i32 @weft.lane()
  %square = mul i32 %lane, %lane
  %word = call i32 @weft.subgroup.shuffle(i32 %square, i32 11)
  store i32 %word, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @a_ballot_is_the_mask
; CHECK: bitcast <8 x i1> {{.*}} to i8
; CHECK-NOT: call
define void @a_ballot_is_the_mask(ptr addrspace(1) %out, i32 %limit) {
  %lane = call i32 @weft.lane()
  %vote = icmp ult i32 %lane, %limit
  %bits = call i32 @weft.subgroup.ballot(i1 %vote)
  store i32 %bits, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @clusters_of_four_take_two_steps
; CHECK-COUNT-2: fadd <8 x float>
; CHECK-NOT: fadd
define void @clusters_of_four_take_two_steps(ptr addrspace(1) %data) {
  %lane = call i32 @weft.lane()
  %place = getelementptr float, ptr addrspace(1) %data, i32 %lane
  %value = load float, ptr addrspace(1) %place
  %sum = call float @weft.subgroup.reduce.f32(float %value, i32 0, i32 4)
  store float %sum, ptr addrspace(1) %place
  ret void
}
