; RUN: %opt -passes=kiln-mark-cached-accesses -S %s | FileCheck %s --check-prefix=MARK
; RUN: %opt -passes=kiln-mark-cached-accesses,kiln-relax-cached-accesses -S %s | FileCheck %s --check-prefix=RELAX
; RUN: %opt -passes=kiln-inject-cache-operators -S %s | FileCheck %s
target triple = "nvptx64-nvidia-cuda"

declare void @__kiln_cached_load(i32, ptr, ptr, i64, i64)

; MARK: call i32 @kiln-load.cs.i32(ptr align 4 %x)
; RELAX: @explicit(ptr "kiln-load"="cs" %x)
; RELAX: load i32, ptr %x
define ptx_kernel void @explicit(ptr %x) "kiln-kernel" {
  %value = alloca i32
  call void @__kiln_cached_load(i32 2, ptr %x, ptr %value, i64 4, i64 4)
  ret void
}

; Only some operators combine with a non-coherent load.
; CHECK-LABEL: @invariant
; CHECK: asm "ld.global.cs.nc.v2.b32 {$0, $1}, $2;", "=r,=r,*m"
; CHECK: asm "ld.global.lu.b32 $0, $1;", "=r,*m"
define ptx_kernel void @invariant(ptr "kiln-load"="cs" %x, ptr "kiln-load"="lu" %y, ptr %out) {
  %a = load <2 x float>, ptr %x, align 8, !invariant.load !{}
  %b = load float, ptr %y, align 4, !invariant.load !{}
  %c = insertelement <2 x float> %a, float %b, i32 0
  store <2 x float> %c, ptr %out
  ret void
}
