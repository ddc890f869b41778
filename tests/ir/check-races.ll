; RUN: weft-opt -passes=weft-add-entry,weft-add-checks -width=1 -checks=data-race %s | FileCheck %s

; A store to one component is announced as that alone, with no read. Barriers and copies go through the runtime.
; CHECK-LABEL: define void @weft.entry
; CHECK: @weft.check.watchedSites()
; CHECK-NOT: @weft.check.gangAccess
; The place is byte 8 of object 1.
; CHECK: call void @weft.check.gangAccess.lane3(i32 {{.+}}, i64 [[#0x1000000000008]], i64 1)
; CHECK-NOT: @weft.check.gangAccess
; CHECK: call void @weft.check.arrive(i32 [[SITE:[0-9]+]], i64 %{{.+}}, i32 2,
; CHECK-NEXT: call void @_Z7barrierj(i32 2)
; CHECK-NEXT: call void @weft.check.resume(i32 [[SITE]],
; CHECK: call i64 @weft.check.asyncCopy(
; CHECK-NOT: call {{.*}}@_Z21async
@tile = addrspace(3) global [4 x i32] undef

define void @k(ptr addrspace(1) %out) {
  %whole = load <4 x i32>, ptr addrspace(1) %out
  %changed = insertelement <4 x i32> %whole, i32 1, i64 2
  store <4 x i32> %changed, ptr addrspace(1) %out
  call void @_Z7barrierj(i32 2)
  call ptr @_Z21async_work_group_copyPU3AS3iPU3AS1Kim9ocl_event(ptr addrspace(3) @tile, ptr addrspace(1) %out, i64 4, ptr null)
  ret void
}

declare void @_Z7barrierj(i32)
declare ptr @_Z21async_work_group_copyPU3AS3iPU3AS1Kim9ocl_event(ptr addrspace(3), ptr addrspace(1), i64, ptr)
