; RUN: weft-opt -passes=weft-widen %s | FileCheck %s %if x86 %{ --check-prefixes=CHECK,X86 %}

; CHECK-LABEL: @a_stride_survives_a_32_bit_index
; CHECK: load <4 x float>, ptr addrspace(1) %from
; CHECK: %scale = load float
; CHECK: fmul <4 x float>
; CHECK: store <4 x float> {{%.+}}, ptr addrspace(1) %from
define void @a_stride_survives_a_32_bit_index(ptr addrspace(1) %data, i32 %start) {
  %lane = call i32 @weft.lane()
  %index = add i32 %lane, %start
  %wide = zext i32 %index to i64
  %from = getelementptr float, ptr addrspace(1) %data, i64 %wide
  %x = load float, ptr addrspace(1) %from
  %scale = load float, ptr addrspace(1) %data
  %y = fmul float %x, %scale
  store float %y, ptr addrspace(1) %from
  ret void
}

; CHECK-LABEL: @a_clamped_index_is_tested_at_run_time
; CHECK: br i1 {{%.+}}, label %fast, label %slow
; CHECK: fast:
; CHECK: store <4 x i32>
; CHECK: slow:
; CHECK-COUNT-4: store i32
define void @a_clamped_index_is_tested_at_run_time(ptr addrspace(1) %data, i32 %last) {
  %lane = call i32 @weft.lane()
  %index = call i32 @llvm.smin.i32(i32 %lane, i32 %last)
  %to = getelementptr i32, ptr addrspace(1) %data, i32 %index
  store i32 %index, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: @a_masked_store_is_plain_when_all_lanes_run
; CHECK: icmp ult i32 {{%.+}}, %n
; CHECK: fast:
; CHECK-NEXT: store <4 x i32>
; CHECK: slow:
; X86: call void @llvm.masked.store
define void @a_masked_store_is_plain_when_all_lanes_run(ptr addrspace(1) %data, i32 %n) {
  %lane = call i32 @weft.lane()
  %active = icmp ult i32 %lane, %n
  call void @weft.mask(i1 %active)
  %to = getelementptr i32, ptr addrspace(1) %data, i32 %lane
  store i32 7, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: @an_aligned_quotient_is_uniform
; CHECK: %value = load i32, ptr addrspace(1) %from
define void @an_aligned_quotient_is_uniform(ptr addrspace(1) %data) {
  %gang = call i32 @weft.gang(i32 0)
  %lane = call i32 @weft.lane()
  %id = add i32 %gang, %lane
  %row = lshr i32 %id, 4
  %from = getelementptr i32, ptr addrspace(1) %data, i32 %row
  %value = load i32, ptr addrspace(1) %from
  store i32 %value, ptr addrspace(1) %data
  ret void
}

; CHECK-LABEL: @an_exchange_runs_once_for_each_lane
; CHECK: lanes:
; CHECK: atomicrmw xchg ptr addrspace(1) %cell, i32 1
; CHECK: br i1 {{%.+}}, label %lanes
define void @an_exchange_runs_once_for_each_lane(ptr addrspace(1) %cell) {
  %old = atomicrmw xchg ptr addrspace(1) %cell, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @a_shared_counter_is_updated_once
; CHECK-NEXT: atomicrmw add ptr addrspace(1) %counter, i32 4
; CHECK: add <4 x i32> {{%.+}}, <i32 0, i32 1, i32 2, i32 3>
define void @a_shared_counter_is_updated_once(ptr addrspace(1) %counter) {
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  ret void
}

declare i32 @weft.lane()
declare i32 @weft.gang(i32)
declare void @weft.mask(i1)
