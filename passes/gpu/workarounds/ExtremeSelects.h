// The selects that instruction selection would turn into a floating `min` or `max`.
#pragma once

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace kiln {

struct ExtremeSelect {
  llvm::SelectInst* select;
  bool isMaximum;
  llvm::Value* left;
  llvm::Value* right;
};

/// Freezes the condition of each that passes `test`, which hides the pattern.
inline void hideExtremeSelects(llvm::Function& function,
                               llvm::function_ref<bool(const ExtremeSelect&)> test) {
  for (llvm::Instruction& instruction : instructions(function)) {
    auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction);
    if (!select)
      continue;
    llvm::Value *left = nullptr, *right = nullptr;
    const llvm::SelectPatternFlavor flavor = matchSelectPattern(select, left, right).Flavor;
    if ((flavor == llvm::SPF_FMINNUM || flavor == llvm::SPF_FMAXNUM) &&
        test({select, flavor == llvm::SPF_FMAXNUM, left, right}))
      select->setCondition(new llvm::FreezeInst(select->getCondition(), "", select->getIterator()));
  }
}

} // namespace kiln
