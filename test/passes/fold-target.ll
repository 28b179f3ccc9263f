; RUN: %opt -passes=kiln-fold-gpu-target -S %s | FileCheck %s --check-prefix=GPU --implicit-check-not=__kiln_
; RUN: %opt -passes=kiln-fold-cpu-target -S %s | FileCheck %s --check-prefix=CPU --implicit-check-not=__kiln_

; Without optimisation, the answer passes through a function and a variable.
define internal i1 @has_copies() "kiln-outlined"="has_copies" {
  %sm = call i32 @__kiln_target_sm()
  %has = icmp sge i32 %sm, 80
  ret i1 %has
}

; GPU-LABEL: @guarded
; GPU-NOT: call void @plain
; GPU: call void asm sideeffect "cp.async.wait_all;"
; GPU-NOT: call void @plain
; CPU-LABEL: @guarded
; CPU-NOT: asm
; CPU: call void @plain
define void @guarded() "kiln-outlined"="guarded" "kiln-export"="guarded" {
  %variable = alloca i8
  %has = call i1 @has_copies()
  %byte = zext i1 %has to i8
  store i8 %byte, ptr %variable
  %read = load i8, ptr %variable
  %test = trunc i8 %read to i1
  br i1 %test, label %fast, label %slow
fast:
  call void @__kiln_ptx_notice()
  call void asm sideeffect "cp.async.wait_all;", "~{memory}"() "kiln-ptx"="any"
  ret void
slow:
  call void @plain()
  ret void
}

; A variable that is given two values decides nothing.
; GPU-LABEL: @reassigned
; GPU: store i32 1, ptr %variable
; GPU: br i1 %test
; CPU-LABEL: @reassigned
; CPU: store i32 0, ptr %variable
; CPU: br i1 %test
define void @reassigned(i1 %other) "kiln-outlined"="reassigned" "kiln-export"="reassigned" {
  %variable = alloca i32
  %exact = call i32 @__kiln_target_is_exact()
  store i32 %exact, ptr %variable
  br i1 %other, label %change, label %ask
change:
  store i32 2, ptr %variable
  br label %ask
ask:
  %read = load i32, ptr %variable
  %test = icmp eq i32 %read, 2
  br i1 %test, label %yes, label %no
yes:
  call void @plain()
  ret void
no:
  ret void
}

declare void @plain()
declare i32 @__kiln_target_sm()
declare i32 @__kiln_target_is_exact()
declare void @__kiln_ptx_notice()

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"kiln.target", !"sm_90a"}
