; RUN: %opt -passes=kiln-flush-denormals -S %s | FileCheck %s

; CHECK-LABEL: @fast(
; CHECK-NEXT: @llvm.nvvm.ex2.approx.ftz.f32(
define float @fast(float %x) "kiln-fastmath" {
  %y = call float @llvm.nvvm.ex2.approx.f32(float %x)
  ret float %y
}

; CHECK-LABEL: @exact(
; CHECK-NEXT: @llvm.nvvm.ex2.approx.f32(
define float @exact(float %x) {
  %y = call float @llvm.nvvm.ex2.approx.f32(float %x)
  ret float %y
}
