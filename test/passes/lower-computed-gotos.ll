; RUN: %opt -passes=kiln-lower-computed-gotos -S %s | FileCheck %s

; CHECK: @labels = constant [2 x ptr] [ptr inttoptr (i64 2 to ptr), ptr inttoptr (i64 1 to ptr)]
@labels = constant [2 x ptr] [ptr blockaddress(@jump, %second), ptr blockaddress(@jump, %first)]

; CHECK: switch i64
; CHECK-NEXT: i64 1, label %first
; CHECK-NEXT: i64 2, label %second
; CHECK-NEXT: ]
define i32 @jump(ptr %to) "kiln-outlined"="jump" {
  indirectbr ptr %to, [label %first, label %second, label %first]
first:
  ret i32 1
second:
  ret i32 2
}
