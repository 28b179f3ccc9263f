// Picks the kernels that must be linked at their first launch; the file's others load as they are.
// Code from several files may then use one shared variable, so each gets a name to agree on.
//
//   define void @k() "kiln-kernel" { call void @import.f() }   ; gets "kiln-importer"
//   @tile.kiln = internal global ... "kiln-shared"             ; gets "kiln-shared-symbol"="tile"
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/analysis/Reachability.h"
#include "passes/ir/Linking.h"
#include "passes/ir/Symbols.h"

using namespace llvm;

namespace kiln {

void markImporters(Module& module, ModuleAnalysisManager& analyses) {
  if (!linksAtLaunch(module))
    return;
  const GlobalSet importing = ReferenceGraph(module).reaching(isImport);
  for (Function* kernel : kernelsOf(module)) {
    if (!importing.contains(kernel))
      continue;
    kernel->addFnAttr(mark::importer);
    // What a variant assumes of the kernel's accesses, it cannot know of another file's.
    core::kernel description = descriptionOf(*kernel, analyses);
    description.general_only = true;
    setDescription(*kernel, description);
  }

  const std::string tag = linkTagOf(module);
  for (GlobalVariable& variable : module.globals()) {
    const auto name = attributeOf(variable, mark::outlined);
    if (!name || !attributeOf(variable, mark::shared))
      continue;
    const GlobalVariable* original = module.getNamedGlobal(*name);
    const bool isPrivate = !original || original->hasLocalLinkage();
    variable.addAttribute(mark::sharedSymbol,
                          ptxSpelling(*name) + (isPrivate ? "$private" + tag : ""));
  }
}

} // namespace kiln
