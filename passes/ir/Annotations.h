// The annotations through which the plugin speaks to the passes.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace kiln::annotation {

inline constexpr llvm::StringLiteral prefix = "kiln.";

/// On `detail::entry`, with the kernel as its argument.
inline constexpr llvm::StringLiteral entry = "kiln.entry";
/// On `detail::entry`, followed by the kernel's description.
inline constexpr llvm::StringLiteral description = "kiln.description:";
/// On `detail::entry`, followed by its `HostReferences`.
inline constexpr llvm::StringLiteral references = "kiln.references:";
/// On `detail::make_default`, with the kernel and the parameter's position as its arguments.
inline constexpr llvm::StringLiteral defaultArgument = "kiln.default";
/// On any one entry, followed by a plugin option.
inline constexpr llvm::StringLiteral option = "kiln.option:";
/// On any one entry, followed by the symbol of a `const` variable that has a dynamic initialiser.
inline constexpr llvm::StringLiteral immutable = "kiln.immutable:";
/// On a local variable at the end of a kernel's body.
inline constexpr llvm::StringLiteral end = "kiln.end";

/// On a function of Kiln's headers that does nothing on the other back end.
inline constexpr llvm::StringLiteral gpuOnly = "kiln.gpu_only";
inline constexpr llvm::StringLiteral cpuOnly = "kiln.cpu_only";
/// On a parameter of Kiln's headers, for which a caller may name a function.
inline constexpr llvm::StringLiteral operation = "kiln.operation";

/// Beside `device`, on a function that passes or returns objects by value.
inline constexpr llvm::StringLiteral hostConvention = "kiln.host_convention";
/// Beside `device`, on an `extern "C"` function in a namespace, followed by its qualified name.
inline constexpr llvm::StringLiteral qualifiedName = "kiln.qualified_name:";
/// On the entry of an exported function, followed by the convention that its attribute names.
inline constexpr llvm::StringLiteral convention = "kiln.convention:";

/// The symbol of every `extern __shared__` array. Clang drops the annotations of a declaration.
inline constexpr llvm::StringLiteral dynamicSharedSymbol = "__kiln_extern_shared";

// The user's attributes. Clang copies them into template instantiations and precompiled headers.
inline constexpr llvm::StringLiteral kernel = "kiln.kernel";
inline constexpr llvm::StringLiteral vectorize = "kiln.vectorize";
inline constexpr llvm::StringLiteral guvectorize = "kiln.guvectorize";
inline constexpr llvm::StringLiteral shared = "kiln.shared";
inline constexpr llvm::StringLiteral device = "kiln.device";
inline constexpr llvm::StringLiteral constant = "kiln.constant";
inline constexpr llvm::StringLiteral fastMath = "kiln.fastmath";
inline constexpr llvm::StringLiteral maxRegisters = "kiln.max_registers";
inline constexpr llvm::StringLiteral load = "kiln.load";
inline constexpr llvm::StringLiteral store = "kiln.store";
inline constexpr llvm::StringLiteral cooperative = "kiln.cooperative";
inline constexpr llvm::StringLiteral clusterDims = "kiln.cluster_dims";
inline constexpr llvm::StringLiteral noVariants = "kiln.no_variants";
inline constexpr llvm::StringLiteral launchBounds = "kiln.launch_bounds";

} // namespace kiln::annotation
