; RUN: %opt -passes=kiln-unroll-strides -S %s | FileCheck %s

; CHECK-LABEL: @sum(
; CHECK: call i64 @llvm.ssub.sat.i64(i64 %n,
; CHECK-COUNT-9: load float
; CHECK-NOT: load float
; CHECK: ret float
define float @sum(ptr %x, i64 %first, i64 %step, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %at = getelementptr float, ptr %x, i64 %i
  %value = load float, ptr %at
  %more = fadd float %sum, %value
  %next = add nsw i64 %i, %step
  %stays = icmp slt i64 %next, %n
  br i1 %stays, label %loop, label %done
done:
  ret float %more
}

; CHECK-LABEL: @threads_meet(
; CHECK: load float
; CHECK-NOT: load float
define void @threads_meet(ptr %x, i64 %first, i64 %step, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %value = load float, ptr %x
  call void @barrier()
  %next = add nsw i64 %i, %step
  %stays = icmp slt i64 %next, %n
  br i1 %stays, label %loop, label %done
done:
  ret void
}

declare void @barrier() convergent
