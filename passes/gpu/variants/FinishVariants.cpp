// Unrolling puts new neighbours side by side, so alignment is looked at once more after it. Then a
// variant that turned out no better than the one of the next lower rank is dropped.
//
//   define ptx_kernel void @fill(ptr %p)             ; kept
//   define ptx_kernel void @fill$contiguous(ptr %p)  ; dropped if it has the same code
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/analysis/MemorySpaces.h"
#include "passes/gpu/optimize/RunPasses.h"
#include "passes/gpu/variants/Alignment.h"
#include "passes/gpu/variants/Assume.h"
#include "passes/gpu/variants/Indices.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Kernels.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

#define DEBUG_TYPE "kiln-finish-variants"
ALWAYS_ENABLED_STATISTIC(kept, "Variants that were kept");
ALWAYS_ENABLED_STATISTIC(merged, "Those among them that merge threads");
ALWAYS_ENABLED_STATISTIC(dropped, "Variants that were no better than the next");

namespace kiln {
namespace {

/// A rough count of machine instructions, in which a read-only load is the cheaper kind.
struct Work {
  explicit Work(const Function& kernel) {
    for (const Instruction& instruction : instructions(kernel)) {
      if (globalAddressOf(instruction) && !instruction.hasMetadata(LLVMContext::MD_invariant_load))
        ++orderedAccesses;
      if (isa<LoadInst, StoreInst>(instruction))
        ++accesses;
      if (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1)))
        ++divisions;
      if (isa<BinaryOperator>(instruction) && instruction.getOpcode() != Instruction::And &&
          instruction.getType()->isIntegerTy(64))
        wideArithmetic += isa<Constant>(instruction.getOperand(1)) ? 1 : 2;
    }
  }

  bool beats(const Work& other) const {
    return orderedAccesses < other.orderedAccesses || accesses < other.accesses ||
           divisions < other.divisions || wideArithmetic < other.wideArithmetic;
  }

  unsigned accesses = 0;
  unsigned orderedAccesses = 0;
  unsigned divisions = 0;
  unsigned wideArithmetic = 0;
};

bool reliesOnAlignment(const Variant& variant) {
  return any_of(variant.description.facts, isAboutAlignment);
}

std::string gainsOf(const Variant& variant) {
  const auto relies = [&](core::predicate kind) {
    return any_of(variant.description.facts,
                  [&](const core::fact& fact) { return fact.kind == kind; });
  };
  SmallVector<std::string> gains;
  if (relies(core::predicate::written))
    gains.push_back("no overlap");
  if (any_of(variant.description.facts, [](const core::fact& fact) {
        return fact.kind == core::predicate::equal && fact.sole(core::quantity::leaf);
      }))
    gains.push_back("unit strides");
  if (relies(core::predicate::within))
    gains.push_back("32-bit indices");
  if (reliesOnAlignment(variant))
    gains.push_back("wide accesses");
  if (!variant.description.divisors.empty())
    gains.push_back("division by multiplying");
  if (variant.is(deepVariant))
    gains.push_back("many loads at once");
  if (variant.description.strands() > 1)
    gains.push_back(utostr(variant.description.strands()) + " threads in one");
  if (variant.description.packed_blocks > 1)
    gains.push_back(utostr(variant.description.packed_blocks) + " blocks in one");
  if (variant.description.prefers_cache)
    gains.push_back("rows that stay in the cache");
  if (variant.is(heldVariant))
    gains.push_back("rows that stay in registers");
  if (variant.description.swaps_axes)
    gains.push_back("x and y swapped");
  return gains.empty() ? "read-only loads" : join(gains, ", ");
}

/// The builds of one kernel.
struct Family {
  Function* general = nullptr;
  SmallVector<Variant, 0> variants;
};

void finish(Family& family, ModuleAnalysisManager& analyses) {
  sort(family.variants,
       [](const Variant& a, const Variant& b) { return a.description.rank < b.description.rank; });
  // What a launch would take instead.
  const Function* rival = family.general;
  for (Variant& variant : family.variants) {
    Function& code = *variant.code;
    // The last resort before the general build asks for no more than it must.
    if (!variant.is(disjointVariant)) {
      assumeAligned(variant, analyses);
      if (reliesOnAlignment(variant))
        runPasses(code, "kiln-infer-spaces,kiln-vectorize", analyses);
    }
    // What these gain was judged before they were made.
    const bool isJudged =
        variant.isMerged() || variant.is(deepVariant) || variant.is(wideVariant) ||
        (variant.is(contiguousVariant) && onlySizesGrid(*family.general, analyses));
    if (!isJudged && !Work(code).beats(Work(*rival))) {
      eraseFunction(code, analyses);
      ++dropped;
      continue;
    }
    ++kept;
    merged += variant.isMerged();
    rival = &code;
    indexByElements(code);
    store(variant, analyses);
    remark(code, "Variant",
           "'" + descriptionOf(*family.general, analyses).name + "' has the variant '" +
               variant.description.name + "': " + gainsOf(variant));
  }
}

} // namespace

void finishVariants(Module& module, ModuleAnalysisManager& analyses) {
  MapVector<StringRef, Family> families;
  for (Function* kernel : kernelsOf(module)) {
    Family& family = families[*attributeOf(*kernel, mark::kernel)];
    if (std::optional<Variant> variant = variantOf(*kernel, analyses))
      family.variants.push_back(std::move(*variant));
    else
      family.general = kernel;
  }
  for (auto& [name, family] : reverse(families))
    finish(family, analyses);
}

} // namespace kiln
