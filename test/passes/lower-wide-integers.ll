; RUN: %opt -passes='kiln-lower-wide-integers,instsimplify' -S %s | FileCheck %s

; CHECK: @odd = constant { i24 } { i24 5 }
@odd = constant i24 5

; CHECK-LABEL: @convert
; CHECK: uitofp i64
; CHECK: @llvm.ldexp
define double @convert(i128 %n) {
  %r = sitofp i128 %n to double
  ret double %r
}
