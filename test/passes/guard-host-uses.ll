; RUN: %opt -passes=kiln-guard-host-uses -S %s | FileCheck %s --implicit-check-not @__kiln_syncthreads

declare void @__kiln_syncthreads()

; CHECK: c"kiln::syncthreads\00"
; CHECK: call void @kiln_outside_kernel(
define void @helper() {
  call void @__kiln_syncthreads()
  ret void
}
