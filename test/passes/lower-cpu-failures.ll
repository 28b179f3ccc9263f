; RUN: %opt -passes=kiln-lower-cpu-failures -S %s | FileCheck %s

; CHECK: define i32 @fails(ptr [[FLAG:%.*]])
; CHECK: call void @kiln_cpu_fail(
; CHECK-NEXT: store i1 true, ptr [[FLAG]]
; CHECK-NEXT: ret i32 poison
define noundef i32 @fails() noreturn "kiln-outlined" {
  call void @__kiln_fail(ptr null, ptr null, ptr null, i64 0, i64 0)
  unreachable
}

; It may be called through the same pointer, so it must take the same parameters.
; CHECK: define i32 @succeeds(ptr
define i32 @succeeds() "kiln-outlined" {
  ret i32 1
}

; CHECK-LABEL: define void @kernel(i1 %which, ptr %out)
; CHECK: store i1 false, ptr [[OWN:%[0-9]+]]
; CHECK: call i32 %target(ptr [[OWN]])
; CHECK-NEXT: load i1, ptr [[OWN]]
; CHECK: ret void
; CHECK: store i32
define void @kernel(i1 %which, ptr %out) "kiln-kernel" "kiln-outlined" {
  %target = select i1 %which, ptr @fails, ptr @succeeds
  %result = call i32 %target()
  store i32 %result, ptr %out
  ret void
}

declare void @__kiln_fail(ptr, ptr, ptr, i64, i64)
