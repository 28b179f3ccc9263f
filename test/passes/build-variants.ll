; RUN: %python %S/Inputs/describe.py %s | %opt -passes=kiln-build-variants -S | sed 's/\\22//g' \
; RUN:   | FileCheck %s --implicit-check-not='define '

target triple = "nvptx64-nvidia-cuda"

; y(i) = x(i); y(i) += x(i)
; CHECK: define ptx_kernel void @copy(
; CHECK: mul nsw i64 %i, %x.stride
define ptx_kernel void @copy(ptr, ptr, i64, i64, ptr %y, i64 %y.n, i64 %y.stride,
                             ptr, ptr, i64, i64, ptr %x, i64 %x.n, i64 %x.stride)
    "kiln-kernel"="copy" !kiln.description !0 {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext nneg i32 %thread to i64
  %x.offset = mul nsw i64 %i, %x.stride
  %y.offset = mul nsw i64 %i, %y.stride
  %from = getelementptr inbounds i8, ptr %x, i64 %x.offset
  %to = getelementptr inbounds i8, ptr %y, i64 %y.offset
  %first = load float, ptr %from
  store float %first, ptr %to
  %again = load float, ptr %from
  %sum = fadd float %first, %again
  store float %sum, ptr %to
  ret void
}
!0 = kernel(view("y"), view("x"))

; CHECK: define ptx_kernel void @general_only(
define ptx_kernel void @general_only() "kiln-kernel"="general_only" !kiln.description !1 {
  ret void
}
!1 = kernel(general_only=True)

; CHECK: define ptx_kernel void @"copy$merged_4"({{.*}} i64 noundef %x.stride, i32 {{.*}}) {{.*}} !kiln.description [[MERGED:![0-9]+]]
; CHECK: load <4 x float>, {{.*}} align 16
; CHECK: store <4 x float> {{.*}} align 16

; CHECK: define ptx_kernel void @"copy$contiguous"({{.*}} !kiln.description [[CONTIGUOUS:![0-9]+]]
; CHECK-NOT: stride
; CHECK: load float, {{.*}} !invariant.load
; CHECK-NOT: load float

; CHECK: define ptx_kernel void @"copy$disjoint"({{.*}} !kiln.description [[DISJOINT:![0-9]+]]
; CHECK: mul nsw i64 {{.*}}%x.stride
; CHECK: load float, {{.*}} !invariant.load
; CHECK-NOT: load float

; The extents are not used, so nothing is asked of them.
; CHECK: [[MERGED]] = {{.*}}{facts:[
; CHECK-SAME: {kind:equal,operand:4,terms:[{index:6}]},{kind:equal,operand:4,terms:[{index:13}]},
; CHECK-SAME: {kind:written,terms:[{index:4}]},{kind:read,terms:[{index:11}]},
; CHECK-SAME: {kind:multiple,operand:16,terms:[{index:11}]},{kind:multiple,operand:16,terms:[{index:4}]}],
; CHECK-SAME: hidden_arguments:[grid_width],merged_threads:4,name:merged,rank:40,
; CHECK: [[CONTIGUOUS]] = {{.*}}{facts:[
; CHECK-SAME: {kind:equal,operand:4,terms:[{index:6}]},{kind:equal,operand:4,terms:[{index:13}]},{kind:written,terms:[{index:4}]},{kind:read,terms:[{index:11}]}],name:contiguous,rank:20,
; CHECK: [[DISJOINT]] = {{.*}}{facts:[{kind:written,terms:[{index:4}]},{kind:read,terms:[{index:11}]}],name:disjoint,rank:10,
