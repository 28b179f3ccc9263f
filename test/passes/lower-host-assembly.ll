; RUN: %opt -passes=kiln-lower-host-assembly -S %s | FileCheck %s

; CHECK-LABEL: @minimum
; CHECK-NEXT: [[WINS:%.*]] = fcmp olt <4 x float> %b, %a
; CHECK-NEXT: select <4 x i1> [[WINS]], <4 x float> %b, <4 x float> %a
define <4 x float> @minimum(<4 x float> %a, <4 x float> %b) "kiln-outlined"="minimum" {
  %r = call <4 x float> asm "minps $1, $0", "=x,x,0"(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %r
}

; CHECK-LABEL: @barrier_under_fast_math
; CHECK: [[HIDDEN:%.*]] = call float @llvm.arithmetic.fence.f32(float %sum)
; CHECK: ret float [[HIDDEN]]
define float @barrier_under_fast_math(float %a) "kiln-outlined"="barrier" {
  %sum = fadd reassoc float %a, 1.0
  %r = call float asm "", "=x,0"(float %sum)
  ret float %r
}
