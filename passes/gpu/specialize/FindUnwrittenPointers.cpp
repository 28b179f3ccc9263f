// PyTorch and JAX must be told which arrays a launch changes, and a parameter's type may allow more
// than the code does. This pass changes no code. It lists the pointers that no write can come from.
//
//   %a = load float, ptr %x    ; %x is listed
//   store float %a, ptr %y     ; %y is not
//   call void @unknown(ptr %z) ; nor is %z
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/gpu/variants/ArrayEffects.h"

using namespace llvm;

namespace kiln {

void findUnwrittenPointers(Module& module, ModuleAnalysisManager& analyses) {
  for (Function* kernel : kernelsOf(module)) {
    core::kernel description = descriptionOf(*kernel, analyses);
    // Python launches only by name. A tensor map reaches an array without its pointer.
    if (!description.named || description.tiles)
      continue;
    const ArrayEffects found(*kernel, description);
    // Inline PTX may write through a pointer that it is given, whatever its constraints say.
    ArraySet written = found.written | found.escaped;
    for (const Effect& effect : found.effects)
      written |= effect.writesUnknown ? effect.hidden : 0;
    for (const auto [index, array] : enumerate(found.arrays))
      if (!(written >> index & 1))
        description.unwritten_pointers.push_back(array.position);
    if (!description.unwritten_pointers.empty())
      setDescription(*kernel, description);
  }
}

} // namespace kiln
