; A `freeze` or a fence becomes a `mov`, which hides no defect's shape from `ptxas`.
; RUN: %print_ptx %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: nan_selects(
; CHECK: mov.b32 [[COPY:%r[0-9]+]], %r
; CHECK: setp.{{.*}}, [[COPY]], 0f3F800000;
; CHECK: selp.{{.32}} {{.*}}, %held1,
define float @nan_selects(float %x) {
  %copy = call float @llvm.arithmetic.fence.f32(float %x)
  %below = fcmp olt float %copy, 1.0
  %r = select i1 %below, float 1.0, float %x
  ret float %r
}

; Only the copy ties this select of integers to the comparison.
; CHECK-LABEL: nan_bits_selects(
; CHECK: mov.b32 [[COPY:%r[0-9]+]], %r
; CHECK: setp.{{.*}}, [[COPY]], 0f3F800000;
; CHECK: selp.b32 {{.*}}, %held1,
define i32 @nan_bits_selects(i32 %bits) {
  %x = bitcast i32 %bits to float
  %copy = call float @llvm.arithmetic.fence.f32(float %x)
  %below = fcmp olt float %copy, 1.0
  %r = select i1 %below, i32 u0x3F800000, i32 %bits
  ret i32 %r
}

; CHECK-LABEL: comparison_types(
; CHECK: mov.b32 [[COPY:%r[0-9]+]], [[X:%r[0-9]+]];
; CHECK: setp.eq.f32 {{.*}}, [[COPY]],
; CHECK: xor.b32 %left, [[X]],
define void @comparison_types(float %x, float %y, ptr %out) {
  %copy = call float @llvm.arithmetic.fence.f32(float %x)
  %equal = fcmp oeq float %copy, %y
  store volatile i1 %equal, ptr %out
  %a = bitcast float %x to i32
  %b = bitcast float %y to i32
  %same = icmp eq i32 %a, %b
  store volatile i1 %same, ptr %out
  ret void
}

; CHECK-LABEL: false_rotations(
; CHECK: mov.b64 [[COPY:%rd[0-9]+]], %rd
; CHECK: mul.lo.s64 {{.*}}, [[COPY]], %factor
define i64 @false_rotations(double %x) {
  %copy = call double @llvm.arithmetic.fence.f64(double %x)
  %a = bitcast double %copy to i64
  %b = bitcast double %x to i64
  %left = shl i64 %a, 8
  %right = lshr i64 %b, 56
  %r = sub i64 %left, %right
  ret i64 %r
}

; CHECK-LABEL: narrow_stores(
; CHECK: mov.b64 [[COPY:%rd[0-9]+]], %rd
; CHECK: cvt.u8.u64 %low0, [[COPY]];
define double @narrow_stores(double %x, ptr %out) {
  %sum = fadd double %x, %x
  %copy = call double @llvm.arithmetic.fence.f64(double %sum)
  %bits = bitcast double %copy to i64
  %low = trunc i64 %bits to i8
  store i8 %low, ptr %out
  ret double %sum
}

; CHECK-LABEL: masked_halves(
; CHECK: and.b32 [[MASKED:%r[0-9]+]],
; CHECK: mov.b32 [[COPY:%r[0-9]+]], [[MASKED]];
; CHECK: cvt.u16.u32 {{.*}}, [[COPY]]; cvt.u64.u16 %long
define i32 @masked_halves(<2 x half> %x, i32 %mask, ptr %out) {
  %sum = fadd <2 x half> %x, %x
  %bits = bitcast <2 x half> %sum to i32
  %masked = and i32 %bits, %mask
  %real = bitcast i32 %masked to float
  %copy = call float @llvm.arithmetic.fence.f32(float %real)
  %word = bitcast float %copy to i32
  %low = trunc i32 %word to i16
  %next = add i16 %low, 1
  store i16 %next, ptr %out
  ret i32 %masked
}
