// A kernel that starts by copying a tile to shared memory does nothing until the last load is back.
// `ptxas` aims at 32 registers, and starts the later loads only once the first have arrived. With
// many loads on their way in each thread, a card needs few threads, so registers can be spared.
//
//   define ptx_kernel void @sweep$contiguous(...)                        ; before
//   define ptx_kernel void @sweep$contiguous(...) "nvvm.maxnreg"="255"   ; after
//
// Only variants get more, since a launch passes over one that its block has no registers for. In a
// loop, the registers are needed for what the tiles are used for.
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/analysis/MemorySpaces.h"
#include "passes/gpu/variants/Variant.h"
#include "passes/ir/Kernels.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace kiln {
namespace {

/// Fewer find room anyway.
constexpr int minStagedLoads = 12;

bool stages(const Instruction& instruction) {
  const auto* store = dyn_cast<StoreInst>(&instruction);
  const auto* source = store ? dyn_cast<Instruction>(store->getValueOperand()) : nullptr;
  return source && source->getParent() == store->getParent() && isDistantLoad(*source) &&
         spaceOf(*store->getPointerOperand()) == Space::Shared;
}

bool stagesManyOnce(Function& kernel) {
  return any_of(kernel, [&](const BasicBlock& block) {
    return count_if(block, stages) >= minStagedLoads &&
           !LoopInfo(DominatorTree(kernel)).getLoopFor(&block);
  });
}

} // namespace

void makeRoomForStaging(Module& module, ModuleAnalysisManager& analyses) {
  for (Function* kernel : kernelsOf(module))
    // A cooperative grid is only as large as the kernel's registers allow.
    if (isVariant(*kernel) && !descriptionOf(*kernel, analyses).cooperative &&
        stagesManyOnce(*kernel))
      allowRegisters(*kernel, maxRegisters);
}

} // namespace kiln
