; RUN: %opt -passes=kiln-find-fixed-tables -S %s | FileCheck %s

; CHECK: @read = internal global i32 1, !kiln.value
; CHECK: @written = internal global i32 1{{$}}
; CHECK: @escapes = internal global i32 1{{$}}
; CHECK: @shared = global i32 1{{$}}
@read = internal global i32 1
@written = internal global i32 1
@escapes = internal global i32 1
@shared = global i32 1

declare void @unknown(ptr)

define internal i32 @peek(ptr %address) {
  %value = load i32, ptr %address
  ret i32 %value
}

define internal void @poke(ptr %address) {
  store i32 2, ptr %address
  ret void
}

define void @host() {
  call void @poke(ptr @written)
  call void @unknown(ptr @escapes)
  ret void
}

define void @kernel() "kiln-kernel"="k" {
  %a = call i32 @peek(ptr @read)
  %b = call i32 @peek(ptr @written)
  %c = call i32 @peek(ptr @escapes)
  %d = call i32 @peek(ptr @shared)
  ret void
}
