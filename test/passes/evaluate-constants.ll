; RUN: %opt -passes=kiln-evaluate-constants -S %s | FileCheck %s

; CHECK: @known = global i16 0, !kiln.value [[VALUE:![0-9]+]]
; CHECK: "kiln-immutable"="calls 'rand'"
; CHECK: [[VALUE]] = !{<{ [2 x i8] }> <{ [2 x i8] c"*\00" }>}
@known = global i16 0 "kiln-immutable"
@unknown = global i16 0 "kiln-immutable"

declare i16 @rand()

define void @__cxx_global_var_init() {
  %value = mul i16 6, 7
  store i16 %value, ptr @known
  ret void
}

define void @__cxx_global_var_init.1() {
  %value = call i16 @rand()
  store i16 %value, ptr @unknown
  ret void
}

define void @kernel() "kiln-kernel"="kernel" {
  %a = load i16, ptr @known
  %b = load i16, ptr @unknown
  ret void
}
