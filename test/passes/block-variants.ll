; RUN: %python %S/Inputs/describe.py %s | %opt -passes=kiln-build-variants -S > %t.ll
; RUN: FileCheck %s --check-prefix=PACKED --input-file %t.ll
; RUN: FileCheck %s --check-prefix=CACHED --input-file %t.ll
; RUN: FileCheck %s --check-prefix=NEITHER --input-file %t.ll

target triple = "nvptx64-nvidia-cuda"

@strip = internal addrspace(3) global [65 x float] undef, align 4
@large = internal addrspace(3) global [257 x float] undef, align 4

; PACKED:       @"strip$packed" = internal addrspace(3) global [8 x [272 x i8]]
; PACKED-LABEL: define ptx_kernel void @"shift$packed_4"(
; PACKED-NOT:   {{@strip|barrier.cta}}
; PACKED:       call void @llvm.nvvm.bar.warp.sync(
; PACKED-NOT:   {{@strip|barrier.cta}}
; PACKED:       {{^}}}
define ptx_kernel void @shift(ptr %y, ptr %x, i32 %n) "kiln-kernel"="shift" !kiln.description !0 {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %thread to i64
  %from = getelementptr inbounds float, ptr %x, i64 %i
  %own = getelementptr inbounds float, ptr addrspace(3) @strip, i64 %i
  %a = load float, ptr %from, align 4
  store float %a, ptr addrspace(3) %own, align 4
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next = getelementptr inbounds float, ptr addrspace(3) %own, i64 1
  %b = load float, ptr addrspace(3) %next, align 4
  %to = getelementptr inbounds float, ptr %y, i64 %i
  store float %b, ptr %to, align 4
  ret void
}

; NEITHER-NOT: "shift$cached
; NEITHER-NOT: "for_large_blocks$packed
; NEITHER:     "for_large_blocks$merged
; NEITHER-NOT: "for_large_blocks$packed
define ptx_kernel void @for_large_blocks(ptr %y, ptr %x, i32 %n) "kiln-kernel"="for_large_blocks" !kiln.description !0 {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %thread to i64
  %from = getelementptr inbounds float, ptr %x, i64 %i
  %own = getelementptr inbounds float, ptr addrspace(3) @large, i64 %i
  %a = load float, ptr %from, align 4
  store float %a, ptr addrspace(3) %own, align 4
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next = getelementptr inbounds float, ptr addrspace(3) %own, i64 1
  %b = load float, ptr addrspace(3) %next, align 4
  %to = getelementptr inbounds float, ptr %y, i64 %i
  store float %b, ptr %to, align 4
  ret void
}

; CACHED: define ptx_kernel void @"twice$cached_4"(
; CACHED: prefers_cache\22:true
define ptx_kernel void @twice(ptr %y, ptr %x, i32 %n) "kiln-kernel"="twice" !kiln.description !0 {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %step = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  br label %summing
summing:
  %i = phi i32 [ %thread, %entry ], [ %i.next, %summing ]
  %sum = phi float [ 0.0, %entry ], [ %more, %summing ]
  %from = getelementptr inbounds float, ptr %x, i32 %i
  %a = load float, ptr %from, align 4
  %more = fadd float %sum, %a
  %i.next = add nsw i32 %i, %step
  %stays = icmp slt i32 %i.next, %n
  br i1 %stays, label %summing, label %between
between:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %scaling
scaling:
  %j = phi i32 [ %thread, %between ], [ %j.next, %scaling ]
  %again = getelementptr inbounds float, ptr %x, i32 %j
  %to = getelementptr inbounds float, ptr %y, i32 %j
  %b = load float, ptr %again, align 4
  %scaled = fmul float %b, %more
  store float %scaled, ptr %to, align 4
  %j.next = add nsw i32 %j, %step
  %goes = icmp slt i32 %j.next, %n
  br i1 %goes, label %scaling, label %done
done:
  ret void
}
!0 = kernel(leaf("y", "ptr"), leaf("x", "ptr"), leaf("n", "i32"))
