#include "passes/rewrite/Failure.h"

#include "passes/ir/Diagnostic.h"
#include "passes/ir/Kernels.h"
#include "passes/rewrite/PassDown.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace kiln {

std::string escapeFormat(StringRef text) { return join(split(text, '%'), "%%"); }

void failAt(Instruction& where, const Failure& failure, const DebugLoc& location) {
  Module& module = *where.getModule();
  IRBuilder<> builder(&where);
  builder.SetCurrentDebugLocation(location);
  SmallVector<Value*> arguments = {
      builder.CreateCall(&declarePlaceholder(module, mark::site)),
      internString(module, failure.format),
      failure.text ? failure.text : ConstantPointerNull::get(builder.getPtrTy()),
  };
  for (Value* number : failure.numbers)
    arguments.push_back(number ? builder.CreateSExtOrTrunc(number, builder.getInt64Ty())
                               : builder.getInt64(0));

  Function& fail =
      *callExternal(builder, failFunction, builder.getVoidTy(), arguments)->getCalledFunction();
  fail.setDoesNotReturn();
  fail.setDoesNotThrow();
  fail.addFnAttr(Attribute::Cold);
  // What the thread wrote before it failed stays written.
  fail.setMemoryEffects(MemoryEffects::readOnly() | MemoryEffects::inaccessibleMemOnly());
  changeToUnreachable(&where);
}

void failIf(Value& condition, Instruction& where, const Failure& failure) {
  failAt(*SplitBlockAndInsertIfThen(&condition, &where, /*Unreachable=*/true,
                                    MDBuilder(where.getContext()).createUnlikelyBranchWeights()),
         failure, where.getDebugLoc());
}

void nameSitesInPlace(Module& module) {
  if (Function* site = module.getFunction(mark::site))
    passDown(
        *site, [&](CallBase& use) { return internString(module, siteOf(use)); },
        [](const Function&) { return true; });
}

StringRef calleeNameOf(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee ? attributeOf(*callee, mark::outlined).value_or(callee->getName()) : "";
}

bool isLibraryCode(const Function& function) {
  const DISubprogram* subprogram = function.getSubprogram();
  if (!subprogram)
    return true;
  if (subprogram->getFilename() == subprogram->getUnit()->getFilename())
    return false;

  SmallString<128> path(subprogram->getFilename());
  sys::path::make_absolute(subprogram->getDirectory(), path);
  sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return path.starts_with("/usr/include/") || path.starts_with("/usr/local/include/") ||
         path.str().contains("/include/c++/") || path.str().contains("/include/kiln/");
}

} // namespace kiln
