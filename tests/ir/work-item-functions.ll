; RUN: weft-opt -passes=weft-work-item-functions %s | FileCheck %s

; CHECK-LABEL: @entry
; CHECK-DAG: call {{.*}}i32 @weft.gang(i32 0)
; CHECK-DAG: call {{.*}}i32 @weft.lane()
; CHECK: [[ID:%.+]] = zext nneg i32
; CHECK: store i64 [[ID]]
; CHECK-NEXT: store i64 8
; CHECK-NEXT: store i64 1
; CHECK-NEXT: call void @weft.barrier()
define void @entry(ptr addrspace(2) %arguments, ptr addrspace(2) %context) {
  %id = call i64 @_Z12get_local_idj(i32 0)
  store i64 %id, ptr null
  %size = call i64 @_Z14get_local_sizej(i32 0)
  store i64 %size, ptr null
  %beyond = call i64 @_Z15get_global_sizej(i32 3)
  store i64 %beyond, ptr null
  call void @_Z7barrierj(i32 1)
  ret void
}

declare i64 @_Z12get_local_idj(i32)
declare i64 @_Z14get_local_sizej(i32)
declare i64 @_Z15get_global_sizej(i32)
declare void @_Z7barrierj(i32)
