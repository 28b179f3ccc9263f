; RUN: split-file %s %t
; RUN: %opt -passes=kiln-check-virtual-tables,kiln-lower-table-checks -S %t/host.ll | FileCheck %t/host.ll
; RUN: %opt -passes=kiln-fold-table-checks,kiln-promote-calls -S %t/device.ll | FileCheck %t/device.ll

;--- host.ll
@_ZTV1A = constant { [3 x ptr] } zeroinitializer
@_ZTV1A.kiln = internal constant { [3 x ptr] } zeroinitializer #0

; CHECK-LABEL: @virtual(
; CHECK:     sub i64 %{{.*}}, ptrtoint (ptr @_ZTV1A.kiln to i64)
; CHECK:     icmp ult i64 %{{.*}}, 24
; CHECK-NOT: @_ZTV1A to
; CHECK:     call void @__kiln_fail(
; CHECK:     %target = load
define void @virtual(ptr %object) #0 {
  %table = load ptr, ptr %object
  %slot = getelementptr inbounds ptr, ptr %table, i64 0
  %target = load ptr, ptr %slot
  call void %target(ptr %object)
  ret void
}

; CHECK-LABEL: @by_hand(
; CHECK-NOT: __kiln_fail(ptr %
; CHECK:     ret void
define void @by_hand(ptr %object) #0 {
  %member = getelementptr inbounds { ptr }, ptr %object, i32 0, i32 0
  %table = load ptr, ptr %member
  %slot = getelementptr inbounds ptr, ptr %table, i64 1
  %target = load ptr, ptr %slot
  call void %target(ptr %object)
  ret void
}

attributes #0 = { "kiln-outlined"="original" }

;--- device.ll
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: @_ZTV5Local =
@_ZTV5Local = internal constant { [3 x ptr] } zeroinitializer
@_ZTV1A = constant { [4 x ptr] } { [4 x ptr] [ptr null, ptr null, ptr @first, ptr @second] }
@_ZTV1B = constant { [4 x ptr] } { [4 x ptr] [ptr null, ptr null, ptr @first, ptr @overrider] }

declare i1 @kiln.is_table(ptr) memory(none) nounwind willreturn
declare void @first(ptr)
declare void @second(ptr)
declare void @overrider(ptr)

; CHECK-LABEL: @known(
; CHECK-NEXT:  ret i1 true
define i1 @known() {
  %known = call i1 @kiln.is_table(ptr getelementptr (i8, ptr @_ZTV5Local, i64 16))
  ret i1 %known
}

; Only the functions of its slot can be meant, and what the tables start with.
; CHECK-LABEL: @virtual(
; CHECK-DAG:   call void @second(ptr %object)
; CHECK-DAG:   call void @overrider(ptr %object)
; CHECK-NOT:   __kiln_fail
; CHECK:       ret i1
define i1 @virtual(ptr %object, ptr %table) {
  %known = call i1 @kiln.is_table(ptr %table)
  %slot = getelementptr i8, ptr %table, i64 8
  %target = load ptr, ptr %slot
  call void %target(ptr %object)
  ret i1 %known
}

; CHECK-LABEL: @no_such_function(
; CHECK-NEXT:  call void @__kiln_fail(
define void @no_such_function(ptr %target) {
  call void %target(i32 1)
  ret void
}
