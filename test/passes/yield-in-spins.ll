; RUN: %opt -passes=kiln-yield-in-spins -S %s | FileCheck %s --implicit-check-not='call void @__kiln_poll'

define i1 @is_set(ptr %flag) "kiln-outlined" {
  %value = load atomic i8, ptr %flag acquire, align 1
  %set = icmp ne i8 %value, 0
  ret i1 %set
}

; CHECK: spin:
; CHECK-NEXT: call void @__kiln_poll()
define void @waits(ptr %flag) "kiln-kernel" "kiln-outlined" {
  br label %spin
spin:
  %set = call i1 @is_set(ptr %flag)
  br i1 %set, label %plain, label %spin
plain:
  %again = load i1, ptr %flag
  br i1 %again, label %plain, label %done
done:
  atomicrmw add ptr %flag, i8 1 monotonic
  ret void
}
