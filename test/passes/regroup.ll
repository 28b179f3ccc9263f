; RUN: %python %S/Inputs/describe.py %s | %opt -passes=kiln-build-variants -S > %t.ll
; RUN: FileCheck %s --check-prefix=ROWS --input-file %t.ll
; RUN: FileCheck %s --check-prefix=SWAPPED --input-file %t.ll
; RUN: FileCheck %s --check-prefix=PACKED --input-file %t.ll
; RUN: FileCheck %s --check-prefix=SQUARE --input-file %t.ll

target triple = "nvptx64-nvidia-cuda"

; Four rows load `x[i]` once.
; ROWS-LABEL:   define ptx_kernel void @"add_row$regrouped_1x4"(
; ROWS-COUNT-5: load float
; ROWS-NOT:     load float
; ROWS-COUNT-4: store float
define ptx_kernel void @add_row(ptr %y, ptr %x, i32 %n) "kiln-kernel"="add_row" !kiln.description !0 {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %line = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %i = zext i32 %thread to i64
  %r = zext i32 %line to i64
  %from = getelementptr inbounds float, ptr %x, i64 %i
  %at = getelementptr inbounds [1024 x float], ptr %y, i64 %r, i64 %i
  %a = load float, ptr %from, align 4
  %b = load float, ptr %at, align 4
  %sum = fadd float %a, %b
  store float %sum, ptr %at, align 4
  ret void
}

; These are two bounds checks, which LLVM has joined.
; SQUARE: define ptx_kernel void @"in_square$merged_4"(
; SQUARE: define ptx_kernel void @"in_square$regrouped_1x4"(
define ptx_kernel void @in_square(ptr %y, ptr %x, i32 %n) "kiln-kernel"="in_square" !kiln.description !0 {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %r = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %both = or i32 %i, %r
  %is_inside = icmp ult i32 %both, 512
  br i1 %is_inside, label %inside, label %done
inside:
  %at = getelementptr inbounds [512 x float], ptr %y, i32 %r, i32 %i
  %b = load float, ptr %at, align 4
  %square = fmul float %b, %b
  store float %square, ptr %at, align 4
  br label %done
done:
  ret void
}

; Here neighbours along y have neighbouring elements.
; SWAPPED-LABEL: define ptx_kernel void @"by_columns$tiled_4x4_swapped"(
; SWAPPED:       load <4 x float>
define ptx_kernel void @by_columns(ptr %y, ptr %x, i32 %n) "kiln-kernel"="by_columns" !kiln.description !0 {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %line = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %r = zext i32 %thread to i64
  %i = zext i32 %line to i64
  %at = getelementptr inbounds [1024 x float], ptr %y, i64 %r, i64 %i
  %b = load float, ptr %at, align 4
  %square = fmul float %b, %b
  store float %square, ptr %at, align 4
  ret void
}

; If `n` is a multiple of 4, four neighbours have neighbouring remainders.
; PACKED-LABEL: define ptx_kernel void @"repeat$merged_4"(
; PACKED:       and i32 %n, -4
; PACKED:       load <4 x float>
; PACKED:       store <4 x float>
define ptx_kernel void @repeat(ptr %y, ptr %x, i32 %n) "kiln-kernel"="repeat" !kiln.description !0 {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %rest = urem i32 %thread, %n
  %i = zext i32 %thread to i64
  %j = zext i32 %rest to i64
  %from = getelementptr inbounds float, ptr %x, i64 %j
  %to = getelementptr inbounds float, ptr %y, i64 %i
  %a = load float, ptr %from, align 4
  store float %a, ptr %to, align 4
  ret void
}
!0 = kernel(leaf("y", "ptr"), leaf("x", "ptr"), leaf("n", "i32"))
