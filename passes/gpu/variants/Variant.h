// A copy of a kernel that may assume facts, which each launch checks before it picks the copy.
#pragma once

#include "core/manifest/manifest.hpp"

#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"

namespace kiln {

struct VariantKind {
  llvm::StringLiteral name;
  /// A launch prefers the higher. Ranks are compared only within a kernel, so they may change.
  uint32_t rank;
};
inline constexpr VariantKind disjointVariant{"disjoint", 10};
inline constexpr VariantKind contiguousVariant{"contiguous", 20};
inline constexpr VariantKind deepVariant{"deep", 29};
inline constexpr VariantKind wideVariant{"wide", 30};
inline constexpr VariantKind regroupedVariant{"regrouped", 35};
inline constexpr VariantKind heldVariant{"held", 38};
inline constexpr VariantKind cachedVariant{"cached", 39};
inline constexpr VariantKind mergedVariant{"merged", 40};
inline constexpr VariantKind packedVariant{"packed", 45};
inline constexpr VariantKind tiledVariant{"tiled", 50};

struct Variant {
  llvm::Function* code;
  core::variant description;
  bool explainsLoads = false; ///< remarks say which use the read-only cache, or why none does

  /// If so, the special registers no longer hold the user's shape.
  bool isMerged() const { return description.reshapes(); }
  /// Whether it does neighbours' work with wide accesses, which is worth facts that odd sizes lack.
  bool joinsNeighbours() const {
    return description.merged_threads > 1 && !description.interleaves;
  }
  /// One of those that it was copied with.
  llvm::Argument& hidden(core::hidden_argument kind) const;
  /// The arguments that follow these are hidden.
  size_t leaves() const { return code->arg_size() - description.hidden_arguments.size(); }
  bool is(VariantKind kind) const { return description.name == kind.name; }
  /// Whether it gains enough to ask that sizes are multiples. They are often odd.
  bool asksSizes() const { return joinsNeighbours() || is(wideVariant); }
  /// Whether a fact says that the low `bits` of `argument` are zero.
  bool requiresMultiple(const llvm::Argument& argument, unsigned bits) const;
  /// Makes launches check `fact`. For the code to gain from it, see Assume.h.
  void require(const core::fact& fact);
};

/// Copies `kernel`, with `hidden` as further arguments.
Variant copyAsVariant(llvm::Function& kernel, VariantKind kind,
                      const core::hidden_argument_list& hidden = {});
/// The same for a variant that runs in the user's shape. The copy keeps its facts.
Variant copyAsVariant(const Variant& original, VariantKind kind,
                      const core::hidden_argument_list& hidden = {});

/// The general build of a cooperative kernel on views seldom runs. But its registers decide the
/// size of a resident grid, for the variants too, so neither Kiln nor `ptxas` should unroll it.
bool onlySizesGrid(llvm::Function& general, llvm::ModuleAnalysisManager& analyses);

inline constexpr unsigned maxRegisters = 255;
/// Tells `ptxas` how many it may use, unless the user allows fewer.
void allowRegisters(llvm::Function& kernel, uint64_t registers);

/// Between passes a variant is kept in its function's description. Nothing for a general kernel.
std::optional<Variant> variantOf(llvm::Function& kernel, llvm::ModuleAnalysisManager& analyses);
void store(const Variant& variant, llvm::ModuleAnalysisManager& analyses);
bool isVariant(const llvm::Function& kernel);

/// Adds what one architecture's build of a variant relies on to the kernel's description, and gives
/// it the symbol that tools show.
void recordVariant(Variant variant, core::kernel& description);

} // namespace kiln
