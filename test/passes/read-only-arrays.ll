; RUN: %opt -passes=kiln-optimize -S %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; LLVM splits both vectors. Only the parts of the one that never changes are invariant.
; CHECK-COUNT-2: load float, {{.*}} !invariant.load
; CHECK-NOT:     !invariant.load
; CHECK-COUNT-2: load float, ptr %{{[a-z0-9.]+}}, align {{[48]$}}
define ptx_kernel void @split(ptr %y, ptr %x) "kiln-kernel"="split" {
  %pair = load <2 x float>, ptr %x, align 8, !invariant.load !{}
  %a = extractelement <2 x float> %pair, i64 0
  %b = extractelement <2 x float> %pair, i64 1
  %quotient = fdiv float %a, %b
  %old = load <2 x float>, ptr %y, align 8
  %c = extractelement <2 x float> %old, i64 0
  %d = extractelement <2 x float> %old, i64 1
  %scaled = fmul float %quotient, %c
  %sum = fadd float %scaled, %d
  store float %sum, ptr %y
  ret void
}
