; RUN: not %opt -passes=kiln-report-unsupported -disable-output %s 2>&1 | FileCheck %s

declare void @missing()

; CHECK: error: {{.*}}'missing' has no device definition
define void @kernel() "kiln-kernel"="k" !kiln.description !0 {
  call void @missing()
  ret void
}

!0 = !{!"{\22name\22:\22k\22}"}
