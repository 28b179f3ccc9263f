; RUN: %opt -passes=kiln-name-variables,kiln-place-variables,kiln-lower-printf,kiln-limit-registers,kiln-apply-fast-math,kiln-flush-denormals -S %s | FileCheck %s

; CHECK-DAG: @kiln_variable_0 = addrspace(4) externally_initialized constant ptr addrspace(1) null
; CHECK-DAG: @kiln_variable_1 = addrspace(4) externally_initialized constant float 0.0
; CHECK-DAG: c"%lu\00"
@count = global i64 7 "kiln-device"
@scale = global float 2.0 "kiln-constant"
@format = constant [4 x i8] c"%zu\00"

declare i32 @printf(ptr, ...)

; CHECK-LABEL: define float @square(
; CHECK-NEXT: fmul float
define float @square(float %x) "kiln-outlined" "kiln-max-registers"="32" {
  %y = fmul float %x, %x
  ret float %y
}

; CHECK-LABEL: @kernel
; CHECK: load ptr addrspace(1), ptr addrspace(4) @kiln_variable_0
; CHECK: call i32 @vprintf
; CHECK: call {{.*}} @square.
; CHECK: fmul reassoc nsz arcp contract afn float
; CHECK: "denormal-fp-math-f32"="preserve-sign,preserve-sign" {{.*}} "nvvm.maxnreg"="32"
define void @kernel() "kiln-kernel" "kiln-fastmath" {
  %n = load i64, ptr @count
  call i32 (ptr, ...) @printf(ptr @format, i64 %n)
  %x = load float, ptr @scale
  call float @square(float %x)
  ret void
}
