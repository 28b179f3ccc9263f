; RUN: %opt -passes=kiln-pass-context -S %s | FileCheck %s --implicit-check-not @kiln.context

@pointer = constant ptr @indirect

declare ptr @kiln.context()

; CHECK: define ptr @direct(ptr {{.*}}%context)
; CHECK-NEXT: ret ptr %context
define ptr @direct() {
  %own = call ptr @kiln.context()
  ret ptr %own
}

; CHECK: define ptr @indirect()
; CHECK-NEXT: [[SLOT:%.*]] = call ptr @kiln_cpu_context_slot()
; CHECK-NEXT: [[CONTEXT:%.*]] = load ptr, ptr [[SLOT]]
; CHECK-NEXT: call ptr @direct(ptr [[CONTEXT]])
define ptr @indirect() {
  %own = call ptr @direct()
  ret ptr %own
}
