; RUN: weft-opt -passes=print-shapes %s | FileCheck %s

; CHECK: ; id: stride 1 in 64 bits
; CHECK: ; doubled: stride 2 in 64 bits
; A 32-bit sum may wrap between two lanes, so its extension is exact only in those bits.
; CHECK: ; wide: stride 1 in 32 bits
; CHECK: ; address: stride 4 in 34 bits
; All four lanes lie in one block of eight.
; CHECK: ; block: uniform
; CHECK: ; clamped: stride 1 in 0 bits
; CHECK: ; square: varying
define void @arithmetic(ptr addrspace(1) %data, i32 %n) {
  %gang = call i32 @weft.gang(i32 0)
  %lane = call i32 @weft.lane()
  %id = add i32 %gang, %lane
  %doubled = shl i32 %id, 1
  %moved = add i32 %id, %n
  %wide = sext i32 %moved to i64
  %address = getelementptr float, ptr addrspace(1) %data, i64 %wide
  %block = lshr i32 %id, 3
  %clamped = call i32 @llvm.smin.i32(i32 %id, i32 %n)
  %square = mul i32 %id, %id
  ret void
}

; A counter is the same for all the lanes that are still in the loop, and differs once they have left it.
; CHECK: ; count: uniform
; CHECK: ; last: varying
define void @divergent_loop() {
entry:
  %lane = call i32 @weft.lane()
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %count, 1
  %again = icmp slt i32 %count, %lane
  br i1 %again, label %loop, label %done
done:
  %last = phi i32 [ %count, %loop ]
  ret void
}

declare i32 @weft.lane()
declare i32 @weft.gang(i32)
