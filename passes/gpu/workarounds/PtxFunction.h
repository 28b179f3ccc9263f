// The instructions of a function in the PTX that LLVM printed, for the workarounds that edit text.
#pragma once

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace kiln {

/// Every `StringRef` points into the PTX.
struct PtxInstruction {
  llvm::StringRef text;   ///< from its guard, if it has one, to its semicolon
  llvm::StringRef guard;  ///< such as `@%p1`, or empty
  llvm::StringRef opcode; ///< with its modifiers, such as `add.rn.f32`
  llvm::SmallVector<llvm::StringRef, 4> operands = {};
  /// LLVM's own registers that it writes and reads, without special ones or those of inline PTX.
  llvm::SmallVector<llvm::StringRef, 1> results = {};
  llvm::SmallVector<llvm::StringRef, 3> sources = {};

  /// The user's PTX is left as written. A whole statement of it counts as one instruction without
  /// text or opcode, which stands before it.
  llvm::StringRef usersText = {};
  bool followsLabel = false;

  /// Instructions to put before and after it, which may declare registers. They share a scope,
  /// unless the user's PTX is between them.
  std::string before = {};
  std::string after = {};
  std::string replacement = {}; ///< without the guard; empty to keep the instruction

  llvm::StringRef name() const { return opcode.split('.').first; }
  /// The last part of the opcode. For a conversion, that is the type of the source.
  llvm::StringRef type() const { return opcode.rsplit('.').second; }
  /// Whether any of its types is a floating one.
  bool isFloating() const;

  /// `replacement`, which starts as the instruction itself unless a workaround has rewritten it.
  std::string& editable();

  /// Makes it use `substitute` in place of each of `parts`, which are pieces of `text` in order.
  void substitute(llvm::ArrayRef<std::pair<llvm::StringRef, std::string>> parts);

  /// The same for a whole operand, also after another workaround has rewritten the instruction. No
  /// operand may be a vector.
  void replaceOperand(size_t position, llvm::StringRef substitute);

  /// Drops `.ftz`, if it has that, also after another workaround has rewritten the instruction.
  void stopFlushing();

  /// Sends each result of 16 or 32 bits through 64 bits and back. `ptxas` removes that only after
  /// it has matched its patterns, so this hides the instruction from them and costs nothing.
  void shieldResults();
};

/// Registers may be written more than once, since LLVM has already turned phis into moves.
class PtxFunction {
public:
  bool isKernel = false;
  std::vector<PtxInstruction> instructions;
  /// Declarations and instructions to put at its start.
  std::string prologue;
};

using PtxRegisters = llvm::DenseSet<llvm::StringRef>;

/// Leads from each register to some others.
using PtxLinks = llvm::DenseMap<llvm::StringRef, llvm::SmallVector<llvm::StringRef, 2>>;

/// Adds all that can be reached from `registers`.
void spreadAlong(const PtxLinks& links, llvm::SetVector<llvm::StringRef>& registers);

/// The registers that are written more than once, or under a guard.
llvm::SetVector<llvm::StringRef> rewrittenRegisters(const PtxFunction& function);

/// 1 for a predicate; zero for anything but one of LLVM's registers.
unsigned registerBits(llvm::StringRef name);

/// `ptx` with the edits that `edit` makes to the instructions of each function.
std::string rewritePtx(llvm::StringRef ptx, llvm::function_ref<void(PtxFunction&)> edit);

} // namespace kiln
