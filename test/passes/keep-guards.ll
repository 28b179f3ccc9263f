; RUN: %opt -passes=kiln-keep-guards -S %s | FileCheck %s

; CHECK: define i32 @exchange(i32 %value)
; CHECK: call i32 @__kiln_vote_sync(i32 0, i32 -1, i32 %value)
define noundef i32 @exchange(i32 noundef %value) "kiln-outlined" {
  %result = call noundef i32 @__kiln_vote_sync(i32 0, i32 -1, i32 noundef %value)
  ret i32 %result
}

; CHECK: %value = load i32, ptr %p, align 4{{$}}
; CHECK: call i32 @exchange(i32 %value)
define void @votes(ptr %p) "kiln-kernel" "kiln-outlined" {
  %value = load i32, ptr %p, align 4, !noundef !{}
  call i32 @exchange(i32 noundef %value)
  ret void
}

; CHECK: define void @alone(i32 noundef %value)
define void @alone(i32 noundef %value) "kiln-kernel" "kiln-outlined" {
  ret void
}

declare i32 @__kiln_vote_sync(i32, i32, i32 noundef)
