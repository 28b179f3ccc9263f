; RUN: %opt -passes=kiln-import-annotations -S %s | FileCheck %s --implicit-check-not @shared_text

; CHECK: @tile = global [4 x float] zeroinitializer #[[SHARED:[0-9]+]]
@tile = global [4 x float] zeroinitializer
@shared_text = private constant [12 x i8] c"kiln.shared\00", section "llvm.metadata"
@entry_text = private constant [11 x i8] c"kiln.entry\00", section "llvm.metadata"
@option_text = private constant [23 x i8] c"kiln.option:arch=sm_90\00", section "llvm.metadata"
@other_text = private constant [6 x i8] c"other\00", section "llvm.metadata"
@arguments = private constant { ptr } { ptr @axpy }, section "llvm.metadata"

; CHECK: @llvm.global.annotations = appending global [1 x {{.*}} @other_text
%row = type { ptr, ptr, ptr, i32, ptr }
@llvm.global.annotations = appending global [4 x %row] [
  %row { ptr @tile, ptr @shared_text, ptr null, i32 0, ptr null },
  %row { ptr @entry, ptr @entry_text, ptr null, i32 0, ptr @arguments },
  %row { ptr @entry, ptr @option_text, ptr null, i32 0, ptr null },
  %row { ptr @axpy, ptr @other_text, ptr null, i32 0, ptr null }], section "llvm.metadata"

declare void @axpy()

; CHECK: define void @entry(ptr %arguments) #[[ENTRY:[0-9]+]]
define void @entry(ptr %arguments) {
  ret void
}

; CHECK-DAG: attributes #[[SHARED]] = { "kiln-shared" }
; CHECK-DAG: attributes #[[ENTRY]] = { "kiln-kernel"="axpy" }
; CHECK-DAG: !{!"arch=sm_90"}
