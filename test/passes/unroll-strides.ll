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

; An update in place makes the loads of all copies first, unless the step is zero.
; CHECK-LABEL: @updates(
; CHECK: icmp ne i64 %step, 0
; CHECK-NOT: store
; CHECK-COUNT-8: load float
; CHECK-COUNT-8: store float
define void @updates(ptr %y, i64 %first, i64 %step, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %at = getelementptr float, ptr %y, i64 %i
  %old = load float, ptr %at
  %new = fmul float %old, %old
  store float %new, ptr %at
  %next = add nsw i64 %i, %step
  %stays = icmp slt i64 %next, %n
  br i1 %stays, label %loop, label %done
done:
  ret void
}

; With a step of 1, the words overlap.
; CHECK-LABEL: @overlaps(
; CHECK: load i32
; CHECK-NOT: load
; CHECK: store i32
define void @overlaps(ptr %y, i64 %first, i64 %step, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %at = getelementptr i16, ptr %y, i64 %i
  %old = load i32, ptr %at, align 2
  %new = mul i32 %old, 3
  store i32 %new, ptr %at, align 2
  %next = add nsw i64 %i, %step
  %stays = icmp slt i64 %next, %n
  br i1 %stays, label %loop, label %done
done:
  ret void
}

; `y` may lie one step after `x`.
; CHECK-LABEL: @copies(
; CHECK: load float
; CHECK-NOT: load
; CHECK: store float
define void @copies(ptr %y, ptr %x, i64 %first, i64 %step, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %from = getelementptr float, ptr %x, i64 %i
  %to = getelementptr float, ptr %y, i64 %i
  %value = load float, ptr %from
  store float %value, ptr %to
  %next = add nsw i64 %i, %step
  %stays = icmp slt i64 %next, %n
  br i1 %stays, label %loop, label %done
done:
  ret void
}
