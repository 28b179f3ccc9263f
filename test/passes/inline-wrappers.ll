; RUN: %opt -passes=kiln-inline-wrappers -S %s | FileCheck %s

declare void @__kiln_syncthreads()

; CHECK-LABEL: define void @user()
; CHECK-NEXT: call void @__kiln_syncthreads()
; CHECK-NEXT: call void @ordinary()
define void @user() "kiln-outlined"="user" {
  call void @wrapper()
  call void @ordinary()
  ret void
}

define void @wrapper() alwaysinline "kiln-outlined"="wrapper" {
  call void @__kiln_syncthreads()
  ret void
}

define void @ordinary() "kiln-outlined"="ordinary" {
  ret void
}
