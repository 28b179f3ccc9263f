; RUN: %opt -passes=kiln-place-shared -S %s | FileCheck %s

; CHECK: @own = global i8 0 #[[OWN:[0-9]+]]
; CHECK: @common = global double {{.*}} #[[COMMON:[0-9]+]]
@own = global i8 0 "kiln-shared"
@common = global double 0.0 "kiln-shared"

define void @first() "kiln-kernel"="first" !kiln.description !0 {
  store i8 0, ptr @own
  store double 0.0, ptr @common
  ret void
}

define void @second() "kiln-kernel"="second" !kiln.description !0 {
  store double 0.0, ptr @common
  ret void
}

; CHECK-DAG: attributes #[[OWN]] = { "kiln-shared"="0" }
; CHECK-DAG: attributes #[[COMMON]] = { "kiln-shared"="8" }
; CHECK-DAG: static_shared_bytes\22:9
; CHECK-DAG: static_shared_bytes\22:8
!0 = !{!"{}"}
