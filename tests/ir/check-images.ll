; RUN: weft-opt -passes=weft-add-entry,weft-add-checks -width=1 -checks=image-bounds,image-type %s | FileCheck %s

; The tests read the format through the word that a launch binds, and the write runs whatever they find.
; CHECK-LABEL: define void @weft.entry
; CHECK: call i32 @__weft_bound_word
; CHECK: call void @weft.check.fault(i32 0, i64 %{{.+}}, i32 14, i32 1,
; CHECK-COUNT-2: icmp ult i32
; CHECK: call void @weft.check.fault(i32 0, i64 %{{.+}}, i32 13, i32 1,
; CHECK-NEXT: br label %[[AFTER:.+]]
; CHECK: [[AFTER]]:
; CHECK-NEXT: call void @_Z12write_imagef
define void @k(ptr addrspace(2) %image, <2 x i32> %at) {
  call void @_Z12write_imagef14ocl_image2d_woDv2_iDv4_f(ptr addrspace(2) %image, <2 x i32> %at, <4 x float> zeroinitializer)
  ret void
}

declare void @_Z12write_imagef14ocl_image2d_woDv2_iDv4_f(ptr addrspace(2), <2 x i32>, <4 x float>)
