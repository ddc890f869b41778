; RUN: python3 %S/generated_code.py widths | weft-opt -passes=weft-choose-width,print-width -width=8 - \
; RUN:   | FileCheck %s --check-prefix=WIDTH
; WIDTH: ; deep_tree: width 1 its branches send each work-item its own way
; WIDTH: ; shallow_tree: width 8
; WIDTH: ; uniform_tree: width 8
; WIDTH: ; early_exits: width 8

; Only the branches with many cases still ahead are inverted.
; RUN: python3 %S/generated_code.py chain | weft-opt -passes=weft-short-sides-first - \
; RUN:   | FileCheck %s --check-prefix=CHAIN
; CHAIN: [[NOT:%.+]] = xor i1 %c0, true
; CHAIN-NEXT: br i1 [[NOT]], label %n1, label %case0
; CHAIN: br i1 %c19, label %case19, label %n20

; RUN: python3 %S/generated_code.py fields | weft-opt -passes=weft-share-loads - \
; RUN:   | FileCheck %s --check-prefix=FIELDS --implicit-check-not=%%inside
; FIELDS: [[AT:%[0-9]+]] = getelementptr i8, ptr addrspace(2) %record, i64 8
; FIELDS-NEXT: %field = load i32, ptr addrspace(2) [[AT]]
; FIELDS-NEXT: br label %n0
; FIELDS-COUNT-16: %outside

; RUN: python3 %S/generated_code.py formula | weft-opt -passes=weft-cut-long-blocks - \
; RUN:   | FileCheck %s --check-prefix=FORMULA
; FORMULA: store float %t0, ptr [[SLOT:%[0-9]+]]
; FORMULA-COUNT-38: br label %section
; FORMULA: [[AGAIN:%.+]] = load float, ptr [[SLOT]]
; FORMULA-NEXT: %sum = fadd float %t4999, [[AGAIN]]
