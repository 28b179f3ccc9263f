; RUN: %opt -passes=kiln-check-allocations -S %s | FileCheck %s

declare ptr @_Znwm(i64)

; CHECK: [[MEMORY:%.*]] = call ptr @_ZnwmRKSt9nothrow_t(i64 %bytes
; CHECK: icmp eq ptr [[MEMORY]], null
; CHECK: call void @__kiln_fail({{.*}}, i64 %bytes, i64 0)
define ptr @make(i64 %bytes) "kiln-outlined"="make" {
  %memory = call ptr @_Znwm(i64 %bytes)
  ret ptr %memory
}
