// Which of a kernel's arrays each instruction reads and writes. An array is a view or a pointer
// among the leaves.
#pragma once

#include "core/manifest/manifest.hpp"

#include "llvm/IR/Function.h"

namespace kiln {

/// A bit for each array.
using ArraySet = uint32_t;
static_assert(core::max_compared_views <= 32);

struct Array {
  std::string name;
  unsigned position; ///< of the pointer, or of the view's data
  bool isView;
};

struct Effect {
  llvm::Instruction* instruction;
  ArraySet read = 0;
  ArraySet written = 0;
  /// The arrays from which an address of unknown origin may have been made.
  ArraySet hidden = 0;
  bool isTraced = true; ///< all the memory that it touches is in `read` and `written`, or no array
  bool writesUnknown = false;
  /// It may touch local or shared memory too, of which scopes and invariance must say nothing.
  bool touchesOtherVariable = false;
  bool isOpaque = false; ///< its operands do not say what it touches

  ArraySet touched() const { return read | written; }
  bool isOnlyInArrays() const { return isTraced && !touchesOtherVariable; }
};

class ArrayEffects {
public:
  ArrayEffects(llvm::Function& kernel, const core::kernel& description);

  llvm::SmallVector<Array> arrays;   ///< as many as a launch compares
  llvm::SmallVector<Effect> effects; ///< in the order of the instructions
  ArraySet used = 0;
  ArraySet written = 0;
  ArraySet restricted = 0;
  ArraySet escaped = 0; ///< their addresses get into memory or integers

private:
  Effect effectOf(llvm::Instruction& instruction) const;
  void addAccess(Effect& effect, const llvm::Value& address, llvm::ModRefInfo how) const;
};

} // namespace kiln
