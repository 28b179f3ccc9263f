; RUN: %opt -passes=kiln-lower-host-intrinsics -S %s | FileCheck %s

; CHECK-LABEL: @maximum
; CHECK-NEXT: [[WINS:%.*]] = fcmp ogt <4 x float> %a, %b
; CHECK-NEXT: select <4 x i1> [[WINS]], <4 x float> %a, <4 x float> %b
define <4 x float> @maximum(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.max.ps(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %r
}

; CHECK-LABEL: @masked
; CHECK: [[FLOOR:%.*]] = call <16 x float> @llvm.floor
; CHECK: select <16 x i1> %{{.*}}, <16 x float> [[FLOOR]], <16 x float> %others
define <16 x float> @masked(<16 x float> %a, <16 x float> %others, i16 %mask) {
  %r = call <16 x float> @llvm.x86.avx512.mask.rndscale.ps.512(<16 x float> %a, i32 1, <16 x float> %others, i16 %mask, i32 4)
  ret <16 x float> %r
}

; CHECK-LABEL: @no_equivalent
; CHECK-NEXT: @llvm.x86.aesni.aesenc
define <2 x i64> @no_equivalent(<2 x i64> %a) {
  %r = call <2 x i64> @llvm.x86.aesni.aesenc(<2 x i64> %a, <2 x i64> %a)
  ret <2 x i64> %r
}
