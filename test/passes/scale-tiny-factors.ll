; RUN: %opt -passes=kiln-scale-tiny-factors -S %s | FileCheck %s

; 2^-130 becomes 2^-24 and 2^-106.
; CHECK-LABEL: @product(
; CHECK-NEXT: [[SMALL:%.*]] = fmul float %x, 0x3E70000000000000
; CHECK-NEXT: %p = fmul float [[SMALL]], 0x3950000000000000
define float @product(float %x) "kiln-fastmath" {
  %p = fmul float %x, 0x37D0000000000000
  ret float %p
}

; CHECK-LABEL: @fused(
; CHECK-NEXT: [[SMALL:%.*]] = fmul <2 x bfloat> %x, splat (bfloat 0xR3380)
; CHECK-NEXT: @llvm.fma.v2bf16(<2 x bfloat> splat (bfloat 0xR0900), <2 x bfloat> [[SMALL]], <2 x bfloat> %z)
define <2 x bfloat> @fused(<2 x bfloat> %x, <2 x bfloat> %z) "kiln-fastmath" {
  %p = call <2 x bfloat> @llvm.fma(<2 x bfloat> splat (bfloat 0xR0001), <2 x bfloat> %x, <2 x bfloat> %z)
  ret <2 x bfloat> %p
}

; CHECK-LABEL: @normal(
; CHECK-NEXT: %p = fmul float %x, 0x3810000000000000
define float @normal(float %x) "kiln-fastmath" {
  %p = fmul float %x, 0x3810000000000000
  ret float %p
}

; CHECK-LABEL: @never_flushed(
; CHECK-NEXT: %p = fmul half %x, 0xH0001
define half @never_flushed(half %x) "kiln-fastmath" {
  %p = fmul half %x, 0xH0001
  ret half %p
}

; CHECK-LABEL: @exact(
; CHECK-NEXT: %p = fmul float %x, 0x37D0000000000000
define float @exact(float %x) {
  %p = fmul float %x, 0x37D0000000000000
  ret float %p
}
