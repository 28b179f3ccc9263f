; RUN: %opt -passes=kiln-lower-cpu-primitives -S %s | FileCheck %s

@tile = internal global i32 0 "kiln-outlined"="tile" "kiln-shared"="128"

declare i32 @__kiln_special_register(i32)
declare void @__kiln_syncthreads()

; CHECK-LABEL: define void @kernel()
; CHECK: [[TILE:%.*]] = getelementptr inbounds i8, ptr {{.*}}, i64 128
; CHECK: [[X:%.*]] = load i32
; CHECK: store i32 [[X]], ptr [[TILE]]
; CHECK: call void @kiln_cpu_syncthreads(
define void @kernel() "kiln-kernel"="k" "kiln-outlined"="k" !kiln.description !0 {
  %x = call i32 @__kiln_special_register(i32 0)
  store i32 %x, ptr @tile
  call void @__kiln_syncthreads()
  ret void
}

!0 = !{!"{}"}
