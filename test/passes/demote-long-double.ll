; RUN: %opt -passes=kiln-demote-long-double -S %s | FileCheck %s --implicit-check-not=x86_fp80

; CHECK: @table = constant [1 x i128] [i128 302222231531620438900736]
@table = constant [1 x x86_fp80] [x86_fp80 0xK3FFF8000000000000000]

; The largest finite value stays finite.
; CHECK: define double @clamp(double [[X:%.*]])
; CHECK: call double @llvm.minnum.f64(double [[X]], double 0x7FEFFFFFFFFFFFFF)
define x86_fp80 @clamp(x86_fp80 %x) {
  %r = call x86_fp80 @llvm.minnum.f80(x86_fp80 %x, x86_fp80 0xK7FFEFFFFFFFFFFFFFFFF)
  ret x86_fp80 %r
}
