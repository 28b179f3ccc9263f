// What a kernel gains if its views are contiguous, and small enough for 32-bit arithmetic.
#pragma once

#include "passes/variants/Variant.h"

#include "llvm/IR/IRBuilder.h"

namespace kiln {

/// The last stride of `view` becomes the size of an element.
void assumeUnitStride(Variant& variant, const View& view);

/// Its extents and strides become numbers of 31 bits.
void assumeNarrow(Variant& variant, const View& view);

/// So does the number of threads along each axis.
void assumeNarrowGrid(Variant& variant);

/// The calls that read a special register, or that are of any other intrinsic.
llvm::SmallVector<llvm::Instruction*> callsIn(llvm::Function& function, llvm::Intrinsic::ID which);

} // namespace kiln
