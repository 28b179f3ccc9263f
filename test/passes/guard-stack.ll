; RUN: %opt -passes=kiln-guard-stack -S %s | FileCheck %s

; CHECK: define internal void @walk(ptr %0)
; CHECK: call void @__kiln_fail
; CHECK: call void @walk(ptr %0)
define internal void @walk() {
  call void @walk()
  ret void
}

; CHECK: define void @kernel() [[GROWS:#[0-9]+]]
; CHECK: getelementptr i8, ptr %{{.*}}, i64 -8192
; CHECK: [[GROWS]] = { "kiln-grows-stack"
define void @kernel() "kiln-kernel"="kernel" {
  call void @walk()
  ret void
}
