; RUN: %opt -passes=kiln-mark-cooperative -S %s | FileCheck %s

define void @step() {
  call void @__kiln_this_grid()
  ret void
}

; CHECK: @reaches() {{.*}} !kiln.description [[MARKED:![0-9]+]]
define void @reaches() "kiln-kernel" !kiln.description !0 {
  call void @step()
  ret void
}

; CHECK: @tagged() {{.*}} !kiln.description [[MARKED]]
define void @tagged() "kiln-kernel" "kiln-cooperative" !kiln.description !0 {
  ret void
}

; CHECK: @plain() {{.*}} !kiln.description [[PLAIN:![0-9]+]]
define void @plain() "kiln-kernel" !kiln.description !0 {
  ret void
}

declare void @__kiln_this_grid()

; CHECK: [[MARKED]] = {{.*}}cooperative\22:{{ ?}}true
; CHECK: [[PLAIN]] = !{!"{}"}
!0 = !{!"{}"}
