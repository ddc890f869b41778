; RUN: weft-opt -passes=print-addresses %s | FileCheck %s --check-prefix=SUM
; RUN: weft-opt -passes=print-objects -slack %s | FileCheck %s --check-prefix=OBJECT

@table = addrspace(2) constant [4 x i32] zeroinitializer

; SUM: ; field: data + 24 i + 28
define void @sums_are_taken_apart(ptr addrspace(1) %data, i32 %i) {
  %tripled = mul i32 %i, 3
  %index = add i32 %tripled, 3
  %wide = sext i32 %index to i64
  %element = getelementptr { i32, i32 }, ptr addrspace(1) %data, i64 %wide, i32 1
  %field = load i32, ptr addrspace(1) %element
  ret void
}

; OBJECT: ; of_either: 32 bits, slack
; OBJECT: ; of_table: 32 bits, no slack
; OBJECT: ; of_stored: 64 bits, no slack
; OBJECT: ; of_number: 64 bits, no slack
; OBJECT: ; of_mixed: 64 bits, no slack
define void @only_known_roots_have_facts(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %first, i64 %number) {
  %either = select i1 %first, ptr addrspace(1) %a, ptr addrspace(1) %b
  %of_either = load ptr addrspace(1), ptr addrspace(1) %either
  %of_table = load i32, ptr addrspace(2) @table
  %of_stored = load i32, ptr addrspace(1) %of_either
  %made = inttoptr i64 %number to ptr addrspace(1)
  %of_number = load i32, ptr addrspace(1) %made
  %mixed = select i1 %first, ptr addrspace(1) %a, ptr addrspace(1) %made
  %of_mixed = load i32, ptr addrspace(1) %mixed
  ret void
}
