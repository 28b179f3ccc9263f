; RUN: %opt -passes=kiln-assign-address-spaces -S %s | FileCheck %s

; CHECK: @tile = addrspace(3) global float undef
@tile = global float 0.0 "kiln-shared"

; CHECK: load float, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
define float @read() {
  %value = load float, ptr @tile
  ret float %value
}
