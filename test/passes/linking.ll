; RUN: %opt -passes=kiln-find-links -S %s | FileCheck %s --check-prefix=FIND
; RUN: %opt -passes=kiln-find-links,kiln-outline,kiln-wrap-imports,kiln-weaken-imports -S %s \
; RUN:   | FileCheck %s --check-prefix=HOST
; RUN: %opt -passes=kiln-find-links,kiln-outline,kiln-wrap-imports,kiln-mark-importers,kiln-expose-symbols \
; RUN:   -S %s | FileCheck %s --check-prefix=DEVICE

; FIND: @kiln_export.twice = weak constant
; FIND-NOT: export.own
; FIND: define internal float @export.twice(float %0)
; FIND-NEXT: call float @twice(float %0)
; FIND-DAG: "kiln-import"="wave"
; FIND-DAG: "kiln-export"="twice"

; HOST: module asm ".globl \22kiln_export.wave\22"
; HOST: declare extern_weak float @wave(float)
; HOST: define float @twice(
; HOST: call void @kiln_outside_kernel(
; HOST: define internal float @wave.kiln(float %0)
; HOST-NEXT: call float @import.wave(float %0)

; DEVICE: @"tile$private${{[0-9A-F]+}}" = weak {{.*}}global float
; DEVICE: define weak_odr {{.*}}float @twice(
; DEVICE: declare float @wave(float)

@tile = internal global float 0.0 "kiln-shared"

declare float @wave(float) "kiln-device-function"

define float @twice(float %x) "kiln-device-function" {
  %y = call float @wave(float %x)
  store float %y, ptr @tile
  ret float %y
}

define linkonce_odr void @own() "kiln-device-function" {
  ret void
}
