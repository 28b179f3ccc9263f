; RUN: %python %S/Inputs/describe.py %s | %opt -passes=kiln-narrow-counters -S | FileCheck %s

; CHECK-LABEL: @"k$bounded"(
; CHECK:       phi i32
; CHECK:       call i32 @llvm.{{[su]}}min.i32
; CHECK:       add {{.*}}nsw i32 {{.*}}, 1
; CHECK:       icmp {{.*}} i32
define ptx_kernel void @k$bounded(ptr %p, i64 %extent) "kiln-kernel"="k" "kiln-variant" !kiln.description !0 {
entry:
  %n = and i64 %extent, 2147483647
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %loop]
  %clamped = call i64 @llvm.smin.i64(i64 %k, i64 100)
  store volatile i64 %clamped, ptr %p
  %next = add nuw nsw i64 %k, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The last sum may be 2^31.
; CHECK-LABEL: @"k$overshoots"(
; CHECK-NOT:   i32
; CHECK:       ret void
define ptx_kernel void @k$overshoots(ptr %p, i64 %extent) "kiln-kernel"="k" "kiln-variant" !kiln.description !0 {
entry:
  %n = and i64 %extent, 2147483647
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %loop]
  store volatile i64 %k, ptr %p
  %next = add nuw nsw i64 %k, 2
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The counter fits, but what it is compared with need not.
; CHECK-LABEL: @"k$wide_bound"(
; CHECK:       phi i32
; CHECK:       icmp {{.*}} i64 {{.*}}%extent
define ptx_kernel void @k$wide_bound(ptr %p, i64 %extent) "kiln-kernel"="k" "kiln-variant" !kiln.description !0 {
entry:
  br label %loop
loop:
  %k = phi i64 [-5, %entry], [%next, %loop]
  %is_below = icmp slt i64 %k, %extent
  store volatile i1 %is_below, ptr %p
  %next = add nsw i64 %k, 1
  %more = icmp slt i64 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Only addresses depend on the counter, and the loop loads too much to be unrolled.
; CHECK-LABEL: @"k$many_loads"(
; CHECK-NOT:   phi i32
; CHECK:       ret void
define ptx_kernel void @k$many_loads(ptr %p, i64 %extent) "kiln-kernel"="k" "kiln-variant" !kiln.description !0 {
entry:
  %n = and i64 %extent, 2147483647
  br label %loop
loop:
  %k = phi i64 [0, %entry], [%next, %loop]
  %at = getelementptr float, ptr %p, i64 %k
  %a = load float, ptr %at
  %b = load float, ptr %at
  %c = load float, ptr %at
  %d = load float, ptr %at
  %e = load float, ptr %at
  %f = load float, ptr %at
  %next = add nuw nsw i64 %k, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
!0 = kernel(leaf("p", "ptr"), leaf("extent", "i64"), variants=[{"name": "v"}])
