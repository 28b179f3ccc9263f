; RUN: %opt -passes=kiln-orient-latches -S %s | FileCheck %s

; CHECK: %done = icmp ne i32 %next, %n
; CHECK-NEXT: br i1 %done, label %loop, label %exit
define void @count(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
