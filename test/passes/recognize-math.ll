; RUN: %opt -passes=kiln-recognize-math -S %s | FileCheck %s

declare float @sinf(float)
declare i32 @cosf(i32) ; the user's own

; CHECK-LABEL: define void @calls(
; CHECK-NEXT: call float @llvm.sin.f32(float %x)
; CHECK-NEXT: call i32 @cosf(i32 %n)
define void @calls(float %x, i32 %n) {
  %sine = call float @sinf(float %x)
  %other = call i32 @cosf(i32 %n)
  ret void
}
