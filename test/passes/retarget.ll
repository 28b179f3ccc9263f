; RUN: %opt -passes=kiln-retarget -S %s | FileCheck %s --implicit-check-not x86-64 --implicit-check-not optnone

; CHECK: target triple = "nvptx64-nvidia-cuda"
target triple = "x86_64-pc-linux-gnu"

; CHECK: define internal void @helper() #[[HELPER:[0-9]+]]
define linkonce_odr void @helper() noinline optnone "target-cpu"="x86-64" {
  ret void
}

; CHECK: define dso_local ptx_kernel void @kernel() #[[KERNEL:[0-9]+]]
define internal void @kernel() "kiln-kernel"="k" !kiln.description !0 {
  call void @helper()
  ret void
}

; CHECK: attributes #[[HELPER]] = { convergent nounwind }
; CHECK: attributes #[[KERNEL]] = {{.*}} "nvvm.maxntid"="128"
!0 = !{!"{\22max_threads\22:128}"}
