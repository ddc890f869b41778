; RUN: weft-opt -passes=weft-opaque-handles %s | FileCheck %s

; CHECK-LABEL: define i32 @an_image_is_its_descriptor(ptr addrspace(2) %image)
; CHECK-NEXT: load i32, ptr addrspace(2) %image
; CHECK-NOT: spirv
define i32 @an_image_is_its_descriptor(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image) {
  %view = call ptr addrspace(2) @_Z17__weft_descriptor14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image)
  %word = load i32, ptr addrspace(2) %view
  ret i32 %word
}

declare ptr addrspace(2) @_Z17__weft_descriptor14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0))
