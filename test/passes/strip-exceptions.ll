; RUN: %opt -passes=kiln-strip-exceptions -S %s | FileCheck %s

declare void @work()
declare i32 @personality(...)

; CHECK-LABEL: define void @copy()
; CHECK-NOT: personality
; CHECK: call void @work()
; CHECK-NOT: landingpad
define void @copy() "kiln-outlined"="original" personality ptr @personality {
  invoke void @work() to label %done unwind label %cleanup
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  ret void
}

; CHECK-LABEL: define void @original()
; CHECK: invoke void @work()
define void @original() personality ptr @personality {
  invoke void @work() to label %done unwind label %cleanup
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  ret void
}
