; RUN: %opt -passes=kiln-widen-in-words -S %s | FileCheck %s

; CHECK-LABEL: @loaded(
; CHECK:       [[FIRST:%.*]] = extractelement <2 x i32> %{{.*}}, i64 0
; CHECK-NEXT:  and i32 [[FIRST]], -65536
; CHECK:       [[SECOND:%.*]] = extractelement <2 x i32> %{{.*}}, i64 1
; CHECK-NEXT:  shl i32 [[SECOND]], 16
; CHECK-NOT:   fpext
; CHECK:       ret float
define float @loaded(ptr %from) {
  %four = load <4 x bfloat>, ptr %from
  %high = extractelement <4 x bfloat> %four, i64 1
  %a = fpext bfloat %high to float
  %low = extractelement <4 x bfloat> %four, i64 2
  %b = fpext bfloat %low to float
  %sum = fadd float %a, %b
  ret float %sum
}

; CHECK-LABEL: @other_types(
; CHECK:       fpext half
; CHECK:       fpext bfloat %{{.*}} to double
; CHECK:       fpext bfloat %last to float
define void @other_types(ptr %p) {
  %halves = load <2 x half>, ptr %p
  %half = extractelement <2 x half> %halves, i64 1
  %a = fpext half %half to float
  %pair = load <2 x bfloat>, ptr %p
  %high = extractelement <2 x bfloat> %pair, i64 1
  %b = fpext bfloat %high to double
  %three = load <3 x bfloat>, ptr %p
  %last = extractelement <3 x bfloat> %three, i64 2
  %c = fpext bfloat %last to float
  ret void
}

; CHECK-LABEL: @flushes(
; CHECK:       fpext bfloat
define float @flushes(ptr %from) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %pair = load <2 x bfloat>, ptr %from
  %high = extractelement <2 x bfloat> %pair, i64 1
  %wide = fpext bfloat %high to float
  ret float %wide
}
