// Which functions and variables kernels can get to.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace kiln {

using GlobalSet = llvm::SetVector<llvm::GlobalValue*>;

/// Adds the globals that `constant` is made of.
void collectGlobals(llvm::Constant& constant, GlobalSet& globals);

/// What a host variable starts as is of no use to a kernel.
bool hasInitializerForKernels(const llvm::GlobalVariable& variable);

/// That initialiser, or else the value that `kiln-evaluate-constants` found, or else null.
llvm::Constant* initializerForKernels(llvm::GlobalVariable& variable);

void setValueForKernels(llvm::GlobalVariable& variable, llvm::Constant& value);

bool callsThroughPointer(const llvm::Function& function);

/// Whether `value` is outlined code that is pointed to, or that calls through a pointer.
bool usesFunctionPointers(const llvm::GlobalValue& value);

/// `roots`, and all that their code and its constants mention, in a repeatable order.
GlobalSet reachedBy(llvm::ArrayRef<llvm::Function*> roots);

/// That, for all kernels and exports.
GlobalSet reachedByKernels(llvm::Module& module);

/// In a file of a whole program, also what the kernels of other files could get to.
GlobalSet mayBeReachedByKernels(llvm::Module& module);

/// Who mentions whom among `reachedByKernels`. A call through a pointer may go to any function
/// whose address is taken, as one kernel can leave such a pointer in memory for another.
class ReferenceGraph {
public:
  explicit ReferenceGraph(llvm::Module& module);

  const GlobalSet& nodes() const { return all; }

  /// `root` and all that it reaches.
  GlobalSet reachedFrom(llvm::GlobalValue& root) const;

  /// The functions that satisfy `test`, and all that reaches one.
  GlobalSet reaching(llvm::function_ref<bool(llvm::Function&)> test) const;

private:
  using Edges = llvm::DenseMap<llvm::GlobalValue*, GlobalSet>;
  static GlobalSet closeOver(GlobalSet set, const Edges& edges);

  GlobalSet all;
  Edges forward;
  Edges backward;
};

} // namespace kiln
