; RUN: %python %S/Inputs/describe.py %s | %opt -passes=kiln-build-variants,kiln-jam-loops -S > %t.ll
; RUN: FileCheck %s --check-prefix=JAMMED --input-file %t.ll
; RUN: FileCheck %s --check-prefix=FEEDS --input-file %t.ll
; RUN: FileCheck %s --check-prefix=WRITES --input-file %t.ll

target triple = "nvptx64-nvidia-cuda"

; Four rounds load `x[k]` once. The loop as it was takes the last rounds.
; JAMMED-LABEL:   define ptx_kernel void @"nearest$contiguous"(
; JAMMED-COUNT-7: load float
; JAMMED-NOT:     load float
; JAMMED:         {{^}}}
define ptx_kernel void @nearest(ptr %y, ptr %x, i64 %n) "kiln-kernel"="nearest" !kiln.description !0 {
entry:
  br label %outer
outer:
  %c = phi i64 [ 0, %entry ], [ %c.next, %after ]
  %least = phi float [ 1.0e+03, %entry ], [ %less, %after ]
  %row = mul i64 %c, %n
  br label %inner
inner:
  %k = phi i64 [ 0, %outer ], [ %k.next, %inner ]
  %sum = phi float [ 0.0, %outer ], [ %more, %inner ]
  %own = getelementptr float, ptr %x, i64 %k
  %other = getelementptr float, ptr %own, i64 %row
  %a = load float, ptr %own
  %b = load float, ptr %other
  %product = fmul float %a, %b
  %more = fadd float %sum, %product
  %k.next = add nuw nsw i64 %k, 1
  %stays = icmp slt i64 %k.next, %n
  br i1 %stays, label %inner, label %after
after:
  %less = call float @llvm.minnum.f32(float %least, float %more)
  %c.next = add nuw nsw i64 %c, 1
  %again = icmp slt i64 %c.next, %n
  br i1 %again, label %outer, label %done
done:
  store float %less, ptr %y
  ret void
}

; Each round starts from the result of the last.
; FEEDS-LABEL:   define ptx_kernel void @"feeds$contiguous"(
; FEEDS-COUNT-2: load float
; FEEDS-NOT:     load float
; FEEDS:         {{^}}}
define ptx_kernel void @feeds(ptr %y, ptr %x, i64 %n) "kiln-kernel"="feeds" !kiln.description !0 {
entry:
  br label %outer
outer:
  %c = phi i64 [ 0, %entry ], [ %c.next, %after ]
  %last = phi float [ 0.0, %entry ], [ %more, %after ]
  %row = mul i64 %c, %n
  br label %inner
inner:
  %k = phi i64 [ 0, %outer ], [ %k.next, %inner ]
  %sum = phi float [ %last, %outer ], [ %more, %inner ]
  %own = getelementptr float, ptr %x, i64 %k
  %other = getelementptr float, ptr %own, i64 %row
  %a = load float, ptr %own
  %b = load float, ptr %other
  %product = fmul float %a, %b
  %more = fadd float %sum, %product
  %k.next = add nuw nsw i64 %k, 1
  %stays = icmp slt i64 %k.next, %n
  br i1 %stays, label %inner, label %after
after:
  %c.next = add nuw nsw i64 %c, 1
  %again = icmp slt i64 %c.next, %n
  br i1 %again, label %outer, label %done
done:
  store float %more, ptr %y
  ret void
}

; Each round changes what the next one loads.
; WRITES-LABEL:   define ptx_kernel void @"writes$contiguous"(
; WRITES-COUNT-2: load float
; WRITES-NOT:     load float
; WRITES:         {{^}}}
define ptx_kernel void @writes(ptr %y, ptr %x, i64 %n) "kiln-kernel"="writes" !kiln.description !0 {
entry:
  br label %outer
outer:
  %c = phi i64 [ 0, %entry ], [ %c.next, %after ]
  %row = mul i64 %c, %n
  br label %inner
inner:
  %k = phi i64 [ 0, %outer ], [ %k.next, %inner ]
  %sum = phi float [ 0.0, %outer ], [ %more, %inner ]
  %own = getelementptr float, ptr %y, i64 %k
  %other = getelementptr float, ptr %x, i64 %row
  %at = getelementptr float, ptr %other, i64 %k
  %a = load float, ptr %own
  %b = load float, ptr %at
  %product = fmul float %a, %b
  %more = fadd float %sum, %product
  %k.next = add nuw nsw i64 %k, 1
  %stays = icmp slt i64 %k.next, %n
  br i1 %stays, label %inner, label %after
after:
  %to = getelementptr float, ptr %y, i64 %c
  store float %more, ptr %to
  %c.next = add nuw nsw i64 %c, 1
  %again = icmp slt i64 %c.next, %n
  br i1 %again, label %outer, label %done
done:
  ret void
}
!0 = kernel(leaf("y", "ptr"), leaf("x", "ptr"), leaf("n", "i64"))
