; RUN: %opt -passes=kiln-test-bits-in-place -S %s | FileCheck %s

; CHECK-LABEL: @one_bit(
; CHECK-NEXT: [[SET:%.*]] = call i1 asm "{{.*}}and.b32 %bit, $1, $2; setp.ne.u32 $0, %bit, 0; }", "=b,r,n"(i32 %x, i32 32)
; CHECK-NEXT: vote.ballot.sync(i32 -1, i1 [[SET]])
define i32 @one_bit(i32 %x) {
  %bit = and i32 %x, 32
  %set = icmp ne i32 %bit, 0
  %lanes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %set)
  ret i32 %lanes
}

; CHECK-LABEL: @others(
; CHECK-NOT: asm
; CHECK: ret
define i32 @others(i32 %x, i64 %wide) {
  %two = and i32 %x, 48
  %either = icmp ne i32 %two, 0
  %a = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %either)
  %bit = and i32 %x, 32
  %clear = icmp eq i32 %bit, 0
  %b = call i32 @llvm.nvvm.vote.ballot.sync(i32 %a, i1 %clear)
  %high = and i64 %wide, 4294967296
  %set = icmp ne i64 %high, 0
  %c = call i32 @llvm.nvvm.vote.ballot.sync(i32 %b, i1 %set)
  ret i32 %c
}
