; RUN: %opt -passes=kiln-prune -S %s | FileCheck %s --implicit-check-not @dead

define void @kernel() "kiln-kernel"="k" "kiln-outlined"="k" {
  call void @live()
  ret void
}

; CHECK: define internal void @live()
define internal void @live() "kiln-outlined"="live" {
  ret void
}

define internal void @dead() "kiln-outlined"="recursive" {
  call void @dead()
  ret void
}

; CHECK: define internal void @of_the_host()
define internal void @of_the_host() {
  ret void
}
