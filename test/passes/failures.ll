; RUN: %opt -passes=kiln-recognize-failures,kiln-replace-throws,kiln-check-indices,kiln-check-virtual-calls,kiln-locate-failures -S %s | FileCheck %s

@condition = constant [6 x i8] c"n > 0\00"
@message = constant [4 x i8] c"bad\00"
@_ZTISt11range_error = external constant ptr

; CHECK-DAG: [[ASSERTION:@.*]] = {{.*}} c"assertion '%s' failed\00"
; CHECK-DAG: [[THROWN:@.*]] = {{.*}} c"threw std::range_error: %s\00"
; CHECK-DAG: [[INDEX:@.*]] = {{.*}} c"index %zd is out of range for an extent of %zd\00"
; CHECK-DAG: [[PURE:@.*]] = {{.*}} c"a pure virtual function was called\00"

; Code with no lines of its own is given its caller's.
; CHECK: define void @asserts(ptr [[SITE:%.*]])
; CHECK-NEXT: call void @__kiln_fail(ptr [[SITE]], ptr [[ASSERTION]], ptr @condition, i64 0, i64 0)
; CHECK-NEXT: unreachable
define void @asserts() "kiln-outlined"="asserts" {
  call void @__assert_fail(ptr @condition, ptr null, i32 7, ptr null)
  unreachable
}

; CHECK-LABEL: define void @throws(
; CHECK-NEXT: store i32 1, ptr %flag
; CHECK-NEXT: call void @__kiln_fail(ptr %{{.*}}, ptr [[THROWN]], ptr @message,
define void @throws(ptr %flag) "kiln-outlined"="throws" {
  store i32 1, ptr %flag
  %e = call ptr @__cxa_allocate_exception(i64 16)
  call void @_ZNSt11range_errorC1EPKc(ptr %e, ptr @message)
  call void @__cxa_throw(ptr %e, ptr @_ZTISt11range_error, ptr null)
  unreachable
}

; CHECK-LABEL: define void @kernel(i64 %i, i64 %n, ptr %target)
; CHECK: icmp uge i64 %i, %n
; CHECK: call void @__kiln_fail(ptr @{{.*}}, ptr [[INDEX]], ptr null, i64 %i, i64 %n)
; CHECK: icmp eq ptr %target, @pure
; CHECK: call void @__kiln_fail(ptr @{{.*}}, ptr [[PURE]],
; CHECK: call void %target()
; CHECK: call void @asserts(ptr @
define void @kernel(i64 %i, i64 %n, ptr %target) "kiln-kernel" "kiln-outlined"="kernel" {
  call void @hook(i64 %i, i64 %n)
  call void %target()
  call void @asserts()
  ret void
}

define void @hook(i64, i64) "kiln-outlined"="__kiln_check_index" {
  ret void
}

; CHECK-LABEL: define void @host()
; CHECK-NEXT: call void @__assert_fail(
define void @host() {
  call void @__assert_fail(ptr @condition, ptr null, i32 7, ptr null)
  unreachable
}

declare void @pure() "kiln-outlined"="__cxa_pure_virtual"
declare void @__assert_fail(ptr, ptr, i32, ptr)
declare ptr @__cxa_allocate_exception(i64)
declare void @_ZNSt11range_errorC1EPKc(ptr, ptr)
declare void @__cxa_throw(ptr, ptr, ptr)

!kiln.options = !{!0}
!0 = !{!"checked"}
