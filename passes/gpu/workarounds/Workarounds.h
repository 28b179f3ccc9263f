// The workarounds of Workarounds.def, and the points at which they apply.
//
// `-mllvm -kiln-skip-workaround=NAME,...` leaves some out. Tests use it to show that they can fail,
// and that a defect is still there.
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace kiln {

class PtxFunction;

#define KILN_AFTER_CLANG(NAME, FUNCTION) void FUNCTION(llvm::Function& function);
#define KILN_ON_MODULE(NAME, FUNCTION) void FUNCTION(llvm::Module& module);
#define KILN_BEFORE_COMBINING(NAME, FUNCTION) void FUNCTION(llvm::Function& function);
#define KILN_BEFORE_INFERENCE(NAME, FUNCTION) void FUNCTION(llvm::Function& function);
#define KILN_BEFORE_ADDRESSES(NAME, FUNCTION) void FUNCTION(llvm::Function& function);
#define KILN_BEFORE_REASSOCIATION(NAME, FUNCTION) void FUNCTION(llvm::Function& function);
#define KILN_BEFORE_SELECTION(NAME, FUNCTION) void FUNCTION(llvm::Function& function);
#define KILN_ON_PTX(NAME, FUNCTION) void FUNCTION(PtxFunction& function);
#include "passes/gpu/workarounds/Workarounds.def"

void addWorkaroundsForClang(llvm::ModulePassManager& passes);
void workAroundOnModule(llvm::Module& module);
void workAroundBeforeInference(llvm::Function& function);
void workAroundBeforeAddresses(llvm::Function& function);
void workAroundBeforeReassociation(llvm::Function& function);
void workAroundBeforeSelection(llvm::Function& function);
std::string workAroundOnPtx(llvm::StringRef ptx);

/// Lets pipelines name `kiln-infer-spaces` and `kiln-vectorize`. They must be used in place of
/// `infer-address-spaces` and `load-store-vectorizer`.
void registerGuardedPasses(llvm::PassBuilder& builder);

/// LLVM's own pipelines have no place before `instcombine`, so this uses their instrumentation.
void guardCombining(llvm::PassBuilder& builder);

} // namespace kiln
