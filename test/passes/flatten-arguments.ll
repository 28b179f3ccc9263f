; RUN: %opt -passes=kiln-flatten-arguments -S %s | FileCheck %s

; The host passes struct { float x; int n; } as one integer.
define void @body(i64 %p) "kiln-outlined"="k" {
  call void @use(i64 %p)
  ret void
}
declare void @use(i64)

define void @entry(ptr %arguments) "kiln-kernel"="k" !kiln.description !0 {
  %object = load ptr, ptr %arguments
  %coerced = load i64, ptr %object
  call void @body(i64 %coerced)
  ret void
}

; CHECK-LABEL: define internal void @k.flat(float %p.x, i32 %p.n)
; CHECK: %p = alloca [8 x i8], align 4
; CHECK: store float %p.x
; CHECK: [[N:%.*]] = getelementptr inbounds i8, ptr %p, i64 4
; CHECK: store i32 %p.n, ptr [[N]]
; CHECK: call void @use(

!0 = !{!"{\22name\22:\22k\22,\22parameters\22:[{\22name\22:\22p\22,\22size\22:8,\22alignment\22:4,\22leaves\22:[{\22name\22:\22p.x\22,\22type\22:\22f32\22,\22size\22:4,\22alignment\22:4},{\22name\22:\22p.n\22,\22type\22:\22i32\22,\22size\22:4,\22alignment\22:4,\22object_offset\22:4}]}]}"}
