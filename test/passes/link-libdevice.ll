; RUN: %opt -passes=kiln-link-libdevice -S %s | FileCheck %s --implicit-check-not "call i32 @__nvvm_reflect"

target triple = "nvptx64-nvidia-cuda"

declare float @__nv_sqrtf(float)

define float @root(float %x) {
  %root = call float @__nv_sqrtf(float %x)
  ret float %root
}

; CHECK: define internal float @__nv_sqrtf(
