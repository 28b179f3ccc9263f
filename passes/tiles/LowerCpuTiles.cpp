// On the CPU, tiles get one more shared variable, with room for one stage of each pipeline, and no
// tensor maps. Their loops are unrolled only to keep them in a GPU's registers, so here they stay.
//
//   %start = call ptr @__kiln_tile_start()   ; before
//   @tiles = global [8192 x i8] "kiln-shared"  ; after, and in the place of %start
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/analysis/Reachability.h"
#include "passes/ir/Linking.h"
#include "passes/tiles/Tiles.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace kiln {
namespace {

void keepLoops(Function& function) {
  LLVMContext& context = function.getContext();
  MDNode* never = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"));
  DenseMap<MDNode*, MDNode*> replacements;
  for (BasicBlock& block : function) {
    MDNode* loop = block.getTerminator()->getMetadata(LLVMContext::MD_loop);
    if (!loop || !findOptionMDForLoopID(loop, "llvm.loop.unroll.full"))
      continue;
    MDNode*& replacement = replacements[loop];
    if (!replacement)
      replacement = makePostTransformationMetadata(context, loop, {"llvm.loop.unroll."}, {never});
    block.getTerminator()->setMetadata(LLVMContext::MD_loop, replacement);
  }
}

GlobalVariable* addMemory(Function& kernel, core::kernel description, uint32_t bytes) {
  Type* type = ArrayType::get(Type::getInt8Ty(kernel.getContext()), bytes);
  auto* memory = new GlobalVariable(*kernel.getParent(), type, /*isConstant=*/false,
                                    GlobalValue::InternalLinkage, Constant::getNullValue(type),
                                    core::tile_memory_symbol);
  constexpr uint64_t alignment = 128;
  memory->setAlignment(Align(alignment));
  // libkiln lays out the shared variables of a kernel that it links.
  if (linksAtLaunch(*kernel.getParent()))
    memory->addAttribute(mark::sharedSymbol, core::tile_memory_symbol);
  const uint64_t offset = alignTo(description.cpu.shared_extent, alignment);
  memory->addAttribute(mark::outlined);
  memory->addAttribute(mark::shared, utostr(offset));
  description.cpu.shared_extent = offset + bytes;
  description.cpu.shared_alignment = std::max(description.cpu.shared_alignment, alignment);
  setDescription(kernel, description);
  return memory;
}

} // namespace

void lowerCpuTiles(Module& module, ModuleAnalysisManager& analyses) {
  for (Function* kernel : kernelsOf(module)) {
    const core::kernel& description = descriptionOf(*kernel, analyses);
    if (!description.tiles)
      continue;
    for (GlobalValue* value : reachedBy(kernel))
      if (auto* function = dyn_cast<Function>(value))
        keepLoops(*function);
    if (description.tiles->least_bytes == 0)
      continue;
    const uint32_t bytes = description.tiles->least_bytes - core::tile_alignment;
    GlobalVariable* memory = addMemory(*kernel, description, bytes);
    for (CallBase* call : tiles::callsIn(*kernel, tiles::start))
      tiles::replace(*call, memory);
    for (CallBase* call : tiles::callsIn(*kernel, tiles::room))
      tiles::replace(*call, ConstantInt::get(call->getType(), bytes));
    for (CallBase* call : tiles::callsIn(*kernel, tiles::tensorMap))
      tiles::replace(*call, Constant::getNullValue(call->getType()));
  }
}

} // namespace kiln
