// A view with any stride multiplies each index in 64 bits. Indices that differ by constants can
// share that product, and then each needs only a short one. Arithmetic on addresses wraps, so the
// two forms are equal.
//
//   %at = gep %data, (mul (add %i, 37), %stride)                    ; before
//   %at = gep (gep %data, (mul %i, %stride)), (mul %stride, 37)     ; after
//
// The code generator drops what repeats.
#include "passes/Passes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

#define DEBUG_TYPE "kiln-share-strides"
ALWAYS_ENABLED_STATISTIC(shared, "Addresses that share the product of an index and a stride");

namespace kiln {
namespace {

struct Neighbour {
  GetElementPtrInst* address;
  ConstantInt* distance;
};

void share(Function& function) {
  // By their base, index and stride. A variant with narrow strides has masked its arguments.
  MapVector<std::tuple<Value*, Value*, Value*>, SmallVector<Neighbour>> groups;
  for (Instruction& instruction : instructions(function)) {
    Value *base = nullptr, *index = nullptr, *stride = nullptr;
    ConstantInt* distance = nullptr;
    if (match(&instruction,
              m_PtrAdd(m_Value(base),
                       m_OneUse(m_c_Mul(m_AddLike(m_Value(index), m_ConstantInt(distance)),
                                        m_Value(stride))))) &&
        isa<Argument>(base) && isa<Argument>(stride) && stride->getType()->isIntegerTy(64))
      groups[{base, index, stride}].push_back({cast<GetElementPtrInst>(&instruction), distance});
  }
  SmallVector<WeakTrackingVH> replaced;
  for (const auto& [key, neighbours] : groups) {
    if (neighbours.size() < 2)
      continue;
    const auto [base, index, stride] = key;
    for (const auto [address, distance] : neighbours) {
      IRBuilder<> builder(address);
      Value* const common = builder.CreatePtrAdd(base, builder.CreateMul(index, stride));
      address->replaceAllUsesWith(
          builder.CreatePtrAdd(common, builder.CreateMul(stride, distance)));
      replaced.push_back(address);
      ++shared;
    }
  }
  RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

} // namespace

void shareStrides(Module& module, ModuleAnalysisManager& /*analyses*/) {
  for (Function& function : module)
    if (!function.hasOptNone())
      share(function);
}

} // namespace kiln
