; RUN: %opt -passes=kiln-lower-halves -S %s | FileCheck %s

declare i16 @__kiln_half_add(i32, i16, i16)
declare i16 @__kiln_half_fma(i32, i16, i16, i16)
declare i16 @__kiln_half_from_double(i32, double)

; With no architecture named it is sm_75, which has no fused operation on bfloat.
; CHECK-LABEL: @compute
; CHECK: fptrunc double %x to bfloat
; CHECK: fadd half
; CHECK: call half @llvm.fma.f16
; CHECK: call i16 @__kiln_half_fma(i32 7
define i16 @compute(double %x) {
  %a = call i16 @__kiln_half_from_double(i32 7, double %x)
  %b = call i16 @__kiln_half_add(i32 10, i16 %a, i16 %a)
  %c = call i16 @__kiln_half_fma(i32 10, i16 %a, i16 %b, i16 %b)
  %d = call i16 @__kiln_half_fma(i32 7, i16 %a, i16 %b, i16 %c)
  ret i16 %d
}
