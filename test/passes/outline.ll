; RUN: %opt -passes=kiln-outline -S %s | FileCheck %s --implicit-check-not @unreached.kiln --implicit-check-not @numbers.kiln

; CHECK: @table.kiln = internal constant ptr @helper.kiln
@table = constant ptr @helper
@numbers = constant i32 7

; CHECK: define linkonce_odr void @helper()
define linkonce_odr void @helper() {
  ret void
}

define void @unreached() {
  ret void
}

; CHECK: define internal void @entry.kiln()
; CHECK-NEXT: load i32, ptr @numbers
; CHECK-NEXT: load ptr, ptr @table.kiln
; CHECK-NEXT: call void @helper.kiln()
define void @entry() "kiln-kernel"="k" {
  %number = load i32, ptr @numbers
  %function = load ptr, ptr @table
  call void @helper()
  ret void
}
