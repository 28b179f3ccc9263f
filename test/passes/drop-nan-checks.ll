; RUN: %opt -passes=kiln-drop-nan-checks -S %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

declare void @recover()
declare float @__nv_hypotf(float, float)

; CHECK-LABEL: @iteration(
; CHECK-NOT: call void @recover
define void @iteration(float %c) {
entry:
  br label %loop
loop:
  %x = phi float [ 0.0, %entry ], [ %x.next, %latch ]
  %y = phi float [ 0.0, %entry ], [ %y.next, %latch ]
  %xx = fmul float %x, %x
  %yy = fmul float %y, %y
  %real = fsub float %xx, %yy
  %nan = fcmp uno float %real, 0.0
  br i1 %nan, label %cold, label %latch
cold:
  call void @recover()
  br label %latch
latch:
  %x.next = fadd float %real, %c
  %y.next = call float @llvm.fmuladd(float %x, float %y, float %c)
  %square = fmul float %y.next, %y.next
  %norm = call float @llvm.fmuladd(float %x.next, float %x.next, float %square)
  %escapes = fcmp ugt float %norm, 4.0
  br i1 %escapes, label %exit, label %loop
exit:
  ret void
}

; The first pass has no guard.
; CHECK-LABEL: @unguarded_entry(
; CHECK: fcmp uno
define void @unguarded_entry(float %start) {
entry:
  br label %loop
loop:
  %x = phi float [ %start, %entry ], [ %xx, %loop ]
  %xx = fmul float %x, %x
  %nan = fcmp uno float %xx, 0.0
  store volatile i1 %nan, ptr null
  %stays = fcmp olt float %xx, 4.0
  br i1 %stays, label %loop, label %exit
exit:
  ret void
}

; The guard saw the last pass's %xx, not this one's.
; CHECK-LABEL: @stale_guard(
; CHECK: fcmp uno
define void @stale_guard(ptr %p, float %first) {
entry:
  br label %loop
loop:
  %x = load volatile float, ptr %p
  %xx = fmul float %x, %x
  %nan = fcmp uno float %xx, 0.0
  store volatile i1 %nan, ptr %p
  %stays = fcmp olt float %xx, 4.0
  br i1 %stays, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @guards(
; CHECK: hypot:
; CHECK: ret i1 false
; CHECK: overflows:
; CHECK: fcmp uno
; CHECK: cancels:
; CHECK: fcmp uno
; CHECK: unordered:
; CHECK: fcmp uno
define i1 @guards(float %x, float %y) {
  %size = call float @__nv_hypotf(float %x, float %y)
  %small = fcmp olt float %size, 2.0
  br i1 %small, label %hypot, label %second
hypot:
  %product = fmul float %x, %y
  %a = fcmp uno float %product, 0.0
  ret i1 %a
second:
  %modest = fcmp olt float %size, 0x4630000000000000
  br i1 %modest, label %overflows, label %third
overflows:
  %large = fmul float %x, %y
  %difference = fsub float %large, %large
  %b = fcmp uno float %difference, 0.0
  ret i1 %b
third:
  %xx = fmul float %x, %x
  %sum = fadd float %xx, %y
  %below = fcmp olt float %sum, 4.0
  br i1 %below, label %cancels, label %fourth
cancels:
  %fourth.power = fmul float %xx, %xx
  %rest = fsub float %fourth.power, %fourth.power
  %c = fcmp uno float %rest, 0.0
  ret i1 %c
fourth:
  %above = fcmp ogt float %xx, 4.0
  br i1 %above, label %exit, label %unordered
unordered:
  %d = fcmp uno float %x, 0.0
  ret i1 %d
exit:
  ret i1 true
}
