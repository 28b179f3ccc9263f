; RUN: %opt -passes=kiln-describe-libdevice,kiln-simplify -S %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

declare float @__nv_fast_log2f(float)
declare float @__nv_fast_powf(float, float)

; CHECK-LABEL: @constants(
; CHECK-NEXT:  ret float 1.600000e+01
define float @constants() {
  %bits = call float @__nv_fast_log2f(float 16.0)
  %power = call float @__nv_fast_powf(float 2.0, float %bits)
  ret float %power
}

; The approximation gives NaN here, and the accurate function 4.
; CHECK-LABEL: @negative_base(
; CHECK-NEXT:  call float @__nv_fast_powf(
define float @negative_base() {
  %power = call float @__nv_fast_powf(float -2.0, float 2.0)
  ret float %power
}

; CHECK-LABEL: @inexact(
; CHECK-NEXT:  call float @__nv_fast_log2f(
; CHECK-NEXT:  call float @__nv_fast_powf(
define float @inexact() {
  %bits = call float @__nv_fast_log2f(float 3.0)
  %root = call float @__nv_fast_powf(float 2.0, float 0.5)
  %sum = fadd float %bits, %root
  ret float %sum
}
