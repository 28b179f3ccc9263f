// An import may exist only on the GPU, so the host's version of a helper that calls it must link
// without it. A weak reference draws nothing out of an archive, though. For that the object names
// the exporter's anchor, which no relocation uses, so that no linker minds if it stays undefined.
//
//   declare float @wave(float)                 ; before
//
//   module asm ".globl kiln_export.wave"       ; after
//   declare extern_weak float @wave(float)     ; each call first tests for null
#include "passes/linking/WeakenImports.h"

#include "passes/Passes.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Linking.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace kiln {
namespace {

void weaken(Function& function) {
  Module& module = *function.getParent();
  function.setLinkage(GlobalValue::ExternalWeakLinkage);
  function.setDSOLocal(function.isImplicitDSOLocal());
  for (CallBase* call : callsOf(function)) {
    IRBuilder<> builder(call);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNull(&function),
                                                     call->getIterator(), /*Unreachable=*/true));
    callExternal(builder, "kiln_outside_kernel", builder.getVoidTy(),
                 {internString(module, "'" + displayName(function) + "'"),
                  internString(module, siteOf(*call))})
        ->setDoesNotThrow();
  }
}

} // namespace

void weakenImport(Function& import) {
  Module& module = *import.getParent();
  const StringRef symbol = import.getFnAttribute(mark::hostSymbol).getValueAsString();
  if (Function* original = module.getFunction(symbol))
    weaken(*original);
  // A program does not link against a shared library with an undefined symbol, used or not.
  const bool mayBeShared =
      module.getPICLevel() != PICLevel::NotPIC && module.getPIELevel() == PIELevel::Default;
  if (!mayBeShared || symbol.starts_with("_Z"))
    module.appendModuleInlineAsm(".globl \"" + anchorOf(symbol) + "\"");
}

void weakenImports(Module& module, ModuleAnalysisManager& /*analyses*/) {
  for (Function& import : make_filter_range(module, isImport))
    weakenImport(import);
}

} // namespace kiln
