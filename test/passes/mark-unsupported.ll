; RUN: %opt -passes=kiln-mark-unsupported -S %s | FileCheck %s

; CHECK: @count = external global i32
; CHECK: @fixed = constant i32 1
@count = global i32 0
@fixed = constant i32 1

; CHECK-LABEL: define void @kernel()
; CHECK-NEXT: load i32, ptr @fixed
; CHECK-NEXT: call void @kiln.unsupported() #[[MARK:[0-9]+]]
; CHECK-NEXT: load i32, ptr @count
define void @kernel() "kiln-outlined"="kernel" {
  %a = load i32, ptr @fixed
  %b = load i32, ptr @count
  ret void
}

; CHECK: attributes #[[MARK]] = {{.*}}'count' is a variable of the host
