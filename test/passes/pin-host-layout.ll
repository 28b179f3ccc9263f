; RUN: %opt -passes=kiln-pin-host-layout -S %s | FileCheck %s

target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"

; CHECK-LABEL: define void @members(ptr %s)
; CHECK-NEXT: alloca [48 x i8]
; CHECK-NEXT: getelementptr i8, ptr %s, i64 16
; CHECK-NEXT: getelementptr { i8, i64 }, ptr %s
define void @members(ptr %s) {
  %local = alloca { i8, i256 }
  %moves = getelementptr { i8, i256 }, ptr %s, i64 0, i32 1
  %stays = getelementptr { i8, i64 }, ptr %s, i64 0, i32 1
  ret void
}
