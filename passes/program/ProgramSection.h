// The section in which objects keep their IR. It is not loaded, and a linker joins the parts.
// Each is a header of little-endian numbers, and then bitcode that zstd has compressed.
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace kiln {

inline constexpr llvm::StringLiteral programSection = ".kiln.ir";

/// An object with deferred kernels refers to this, and only the link step defines it.
inline constexpr llvm::StringLiteral linkStepAnchor = "kiln_WHOLE_PROGRAM_needs_its_link_step";

/// Makes the module's present state a part of its own object.
void addProgramSection(llvm::Module& module);

/// The bitcode of each part.
llvm::Expected<std::vector<std::unique_ptr<llvm::MemoryBuffer>>>
readProgramSection(llvm::StringRef section);

} // namespace kiln
