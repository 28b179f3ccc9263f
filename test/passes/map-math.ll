; RUN: %opt -passes=kiln-map-math -S %s | FileCheck %s

; CHECK-LABEL: define void @exact(
; CHECK: call float @__nv_fmodf(float %x, float %x)
; CHECK-COUNT-2: call float @__nv_exp2f(
define void @exact(float %x, <2 x float> %pair) {
  %rest = frem float %x, %x
  %powers = call <2 x float> @llvm.exp2.v2f32(<2 x float> %pair)
  ret void
}
