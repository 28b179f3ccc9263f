; RUN: %opt -passes=kiln-drop-noalias -S %s | FileCheck %s

declare void @__kiln_syncthreads()

; CHECK: define void @waits(ptr %p)
define void @waits(ptr noalias %p) "kiln-outlined"="waits" {
  call void @__kiln_syncthreads()
  ret void
}

; CHECK: define void @calls(ptr %p)
; CHECK-NEXT: call void @waits(ptr %p)
define void @calls(ptr noalias %p) "kiln-outlined"="calls" {
  call void @waits(ptr noalias %p)
  ret void
}

; CHECK: define void @acquires(ptr %p, ptr %flag)
define void @acquires(ptr noalias %p, ptr %flag) "kiln-outlined"="acquires" {
  %ready = load atomic i32, ptr %flag acquire, align 4
  ret void
}

; CHECK: define void @alone(ptr noalias %p)
define void @alone(ptr noalias %p) "kiln-outlined"="alone" {
  ret void
}

define void @kernel(ptr %p) "kiln-kernel"="k" {
  call void @calls(ptr %p)
  call void @acquires(ptr %p, ptr %p)
  call void @alone(ptr %p)
  ret void
}
