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

; CHECK-LABEL: @is_zero(
; CHECK: [[MAGNITUDE:%.*]] = and i32 %word, 2147483647
; CHECK-NEXT: icmp eq i32 [[MAGNITUDE]], 0
; CHECK-NOT: fcmp
define i1 @is_zero(double %x) "kiln-fastmath" {
  %word = call i32 @llvm.nvvm.d2i.hi(double %x)
  %as_float = bitcast i32 %word to float
  %is_zero = fcmp oeq float %as_float, 0.0
  ret i1 %is_zero
}
