; RUN: %python %S/Inputs/describe.py %s | %opt -passes=kiln-build-variants -S > %t.ll
; RUN: FileCheck %s --input-file %t.ll --implicit-check-not='other_bound$held' \
; RUN:   --implicit-check-not='in_place$held'

target triple = "nvptx64-nvidia-cuda"

; Sixteen steps load first, and the second loop's steps neither load nor take a root.
; CHECK-LABEL:    define ptx_kernel void @"twice$held_4"(
; CHECK-NOT:      @llvm.sqrt
; CHECK-COUNT-16: load <4 x float>
; CHECK:          @llvm.nvvm.barrier
; CHECK-NOT:      {{load <4 x float>|@llvm.sqrt}}
; CHECK-COUNT-16: store <4 x float>
; The loop stays, for the rest of a longer row.
; CHECK:          load <4 x float>
; CHECK:          @llvm.sqrt
define ptx_kernel void @twice(ptr %y, ptr %x, i32 %n, i32 %m) "kiln-kernel"="twice" !kiln.description !0 {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %step = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  br label %summing
summing:
  %i = phi i32 [ %thread, %entry ], [ %i.next, %summing ]
  %sum = phi float [ 0.0, %entry ], [ %more, %summing ]
  %from = getelementptr inbounds float, ptr %x, i32 %i
  %a = load float, ptr %from, align 4
  %root = call float @llvm.sqrt.f32(float %a)
  %more = fadd float %sum, %root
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
  %same = call float @llvm.sqrt.f32(float %b)
  %scaled = fmul float %same, %more
  store float %scaled, ptr %to, align 4
  %j.next = add nsw i32 %j, %step
  %goes = icmp slt i32 %j.next, %n
  br i1 %goes, label %scaling, label %done
done:
  ret void
}

; CHECK-LABEL: define ptx_kernel void @"other_bound$merged_in_block_4"(
define ptx_kernel void @other_bound(ptr %y, ptr %x, i32 %n, i32 %m) "kiln-kernel"="other_bound" !kiln.description !0 {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %step = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  br label %summing
summing:
  %i = phi i32 [ %thread, %entry ], [ %i.next, %summing ]
  %sum = phi float [ 0.0, %entry ], [ %more, %summing ]
  %from = getelementptr inbounds float, ptr %x, i32 %i
  %a = load float, ptr %from, align 4
  %root = call float @llvm.sqrt.f32(float %a)
  %more = fadd float %sum, %root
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
  %same = call float @llvm.sqrt.f32(float %b)
  %scaled = fmul float %same, %more
  store float %scaled, ptr %to, align 4
  %j.next = add nsw i32 %j, %step
  %goes = icmp slt i32 %j.next, %m
  br i1 %goes, label %scaling, label %done
done:
  ret void
}

; CHECK-LABEL: define ptx_kernel void @"in_place$merged_in_block_4"(
define ptx_kernel void @in_place(ptr %y, ptr %x, i32 %n, i32 %m) "kiln-kernel"="in_place" !kiln.description !0 {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %step = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  br label %summing
summing:
  %i = phi i32 [ %thread, %entry ], [ %i.next, %summing ]
  %sum = phi float [ 0.0, %entry ], [ %more, %summing ]
  %from = getelementptr inbounds float, ptr %y, i32 %i
  %a = load float, ptr %from, align 4
  %root = call float @llvm.sqrt.f32(float %a)
  %more = fadd float %sum, %root
  %i.next = add nsw i32 %i, %step
  %stays = icmp slt i32 %i.next, %n
  br i1 %stays, label %summing, label %between
between:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %scaling
scaling:
  %j = phi i32 [ %thread, %between ], [ %j.next, %scaling ]
  %again = getelementptr inbounds float, ptr %y, i32 %j
  %to = getelementptr inbounds float, ptr %y, i32 %j
  %b = load float, ptr %again, align 4
  %same = call float @llvm.sqrt.f32(float %b)
  %scaled = fmul float %same, %more
  store float %scaled, ptr %to, align 4
  %j.next = add nsw i32 %j, %step
  %goes = icmp slt i32 %j.next, %n
  br i1 %goes, label %scaling, label %done
done:
  ret void
}
!0 = kernel(leaf("y", "ptr"), leaf("x", "ptr"), leaf("n", "i32"), leaf("m", "i32"))
