; RUN: %opt -passes=kiln-link-device-library -S %s | FileCheck %s

declare void @__kiln_syncthreads()

define void @kernel() {
  call void @__kiln_syncthreads()
  ret void
}

; CHECK: define internal void @__kiln_syncthreads()
; CHECK: call void @llvm.nvvm.barrier
