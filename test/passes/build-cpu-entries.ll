; RUN: %opt -passes=kiln-build-cpu-entries -S %s | FileCheck %s

define void @flat(float %p.x, i32 %p.n, ptr %context) "kiln-kernel"="k" !kiln.description !0 {
  ret void
}

; CHECK-LABEL: define internal void @cpu.k(ptr %0, ptr %1)
; CHECK: [[X:%.*]] = load float
; CHECK: getelementptr inbounds i8, ptr %0, i64 4
; CHECK: [[N:%.*]] = load i32
; CHECK-COUNT-3: phi i32
; CHECK: call void @flat(float [[X]], i32 [[N]], ptr

!0 = !{!"{\22name\22:\22k\22,\22parameters\22:[{\22name\22:\22p\22,\22size\22:8,\22alignment\22:4,\22leaves\22:[{\22name\22:\22p.x\22,\22type\22:\22f32\22,\22size\22:4,\22alignment\22:4},{\22name\22:\22p.n\22,\22type\22:\22i32\22,\22size\22:4,\22alignment\22:4,\22object_offset\22:4}]}]}"}
