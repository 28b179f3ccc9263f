; RUN: %python %S/Inputs/describe.py %s | %opt -passes=kiln-find-unwritten-pointers -S \
; RUN:   | sed 's/\\22//g' | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

declare void @unknown(ptr)

; Only %read, %unused and %copied are listed.
; CHECK: unwritten_pointers:[0,1,2]
define ptx_kernel void @k(ptr %read, ptr %unused, ptr %copied, ptr %stored, ptr %chosen,
                          ptr %counted, ptr %passed, ptr %hidden, ptr %as_integer,
                          ptr %in_assembly, i32 %mode)
    "kiln-kernel"="k" !kiln.description !0 {
  %value = load i32, ptr %read
  call void @llvm.memcpy(ptr %stored, ptr %copied, i32 %mode, i1 false)
  %has_mode = icmp sgt i32 %mode, 0
  %either = select i1 %has_mode, ptr %chosen, ptr %stored
  store i32 %value, ptr %either
  %old = atomicrmw add ptr %counted, i32 1 monotonic
  call void @unknown(ptr %passed)
  store ptr %hidden, ptr %stored
  %found = load ptr, ptr %read
  store i32 0, ptr %found
  %address = ptrtoint ptr %as_integer to i64
  %again = inttoptr i64 %address to ptr
  store i32 0, ptr %again
  %swapped = call i32 asm "atom.exch.b32 $0, [$1], 0;", "=r,l"(ptr %in_assembly) memory(none)
  ret void
}

!0 = kernel(*(leaf(name, "ptr") for name in "abcdefghij"), leaf("mode", "i32"))
