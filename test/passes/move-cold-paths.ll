; RUN: %opt -passes=kiln-move-cold-paths,simplifycfg -S %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

declare float @recover(float)
declare void @meet() convergent

; CHECK-LABEL: @rare(
; CHECK: [[FAST:[a-z0-9]+]]: {{.*}} preds
; CHECK: fmul
; CHECK-NOT: @recover
; CHECK: br i1 %more, label %[[FAST]], label %exit
; CHECK-DAG: fmul
; CHECK-DAG: call float @recover
define float @rare(float %start, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %x = phi float [ %start, %entry ], [ %y, %latch ]
  %square = fmul float %x, %x
  %nan = fcmp uno float %square, 0.0
  br i1 %nan, label %cold, label %latch, !prof !0
cold:
  %fixed = call float @recover(float %x)
  br label %latch
latch:
  %y = phi float [ %square, %loop ], [ %fixed, %cold ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret float %y
}

; CHECK-LABEL: @with_barrier(
; CHECK: call void @meet
; CHECK-NOT: call void @meet
define void @with_barrier(i1 %rare) {
entry:
  br label %loop
loop:
  call void @meet()
  br i1 %rare, label %cold, label %loop, !prof !0
cold:
  call float @recover(float 0.0)
  br label %loop
}

!0 = !{!"branch_weights", i32 1, i32 1048575}
