; RUN: %opt -passes=kiln-link-libdevice -S %s | FileCheck %s --implicit-check-not "call i32 @__nvvm_reflect"

target triple = "nvptx64-nvidia-cuda"

declare float @__nv_sqrtf(float)
declare double @__nv_log(double)

define float @root(float %x) {
  %root = call float @__nv_sqrtf(float %x)
  ret float %root
}

define double @logarithm(double %x) {
  %logarithm = call double @__nv_log(double %x)
  ret double %logarithm
}

; CHECK: define internal float @__nv_sqrtf(

; The test for zero is on integers, which fast maths does not flush.
; CHECK-LABEL: define internal double @__nv_log(
; CHECK-NOT: fcmp oeq float
; CHECK: [[MAGNITUDE:%.*]] = and i32 %{{.*}}, 2147483647
; CHECK-NEXT: icmp eq i32 [[MAGNITUDE]], 0
; CHECK-NOT: fcmp oeq float
