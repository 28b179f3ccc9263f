; The compiler ends, although nested minima repeat their operands.
; RUN: %print_ptx %s | FileCheck %s
; RUN: not timeout 1 %print_ptx -kiln-skip-workaround=nested-extremes %s 2>&1 | count 0

; CHECK: min.s32
define i32 @least(i32 %a, i32 %b, i32 %c) {
  %p = call i32 @llvm.abs.i32(i32 %a, i1 false)
  %q = call i32 @llvm.abs.i32(i32 %b, i1 false)
  %m0 = call i32 @llvm.smin.i32(i32 %q, i32 %c)
  %m1 = call i32 @llvm.smin.i32(i32 %m0, i32 %q)
  %m2 = call i32 @llvm.smin.i32(i32 %m1, i32 %m0)
  %m3 = call i32 @llvm.smin.i32(i32 %b, i32 %m1)
  %m4 = call i32 @llvm.smin.i32(i32 %m3, i32 %c)
  %m5 = call i32 @llvm.smin.i32(i32 %m4, i32 %m2)
  %m6 = call i32 @llvm.smin.i32(i32 %m5, i32 %p)
  ret i32 %m6
}
