; RUN: %opt -passes=kiln-share-strides,early-cse -S %s | FileCheck %s

; CHECK-LABEL: @neighbours(
; CHECK-NEXT: [[PRODUCT:%.*]] = mul i64 %i, %stride
; CHECK-NEXT: [[COMMON:%.*]] = getelementptr i8, ptr %data, i64 [[PRODUCT]]
; CHECK-NEXT: [[BACK:%.*]] = mul i64 %stride, -1
; CHECK-NEXT: getelementptr i8, ptr [[COMMON]], i64 [[BACK]]
; CHECK:      [[AHEAD:%.*]] = mul i64 %stride, 37
; CHECK-NEXT: getelementptr i8, ptr [[COMMON]], i64 [[AHEAD]]
define void @neighbours(ptr %data, i64 %stride, i64 %i) {
  %left = add nsw i64 %i, -1
  %a = mul nsw i64 %left, %stride
  %from = getelementptr inbounds i8, ptr %data, i64 %a
  %value = load float, ptr %from
  %right = add nsw i64 %i, 37
  %b = mul nsw i64 %stride, %right
  %to = getelementptr inbounds i8, ptr %data, i64 %b
  store float %value, ptr %to
  ret void
}

; CHECK-LABEL: @alone(
; CHECK-NEXT: add i64 %i, 1
define ptr @alone(ptr %data, i64 %stride, i64 %i) {
  %right = add i64 %i, 1
  %offset = mul i64 %right, %stride
  %at = getelementptr i8, ptr %data, i64 %offset
  ret ptr %at
}
