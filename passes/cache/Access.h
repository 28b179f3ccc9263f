// The loads and stores that a cache operator can apply to, and how operators are written in the IR.
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

namespace kiln {

enum class Direction : std::uint8_t { Load, Store };

/// On a kernel's pointer argument, with the operator for every access through it. Also on the
/// declaration that stands for one explicit access: `T (ptr)` or `void (ptr, T)`.
inline llvm::StringRef cacheAttribute(Direction direction) {
  return direction == Direction::Load ? "kiln-load" : "kiln-store";
}

inline bool isExplicitAccess(const llvm::Function& function) {
  return function.hasFnAttribute(cacheAttribute(Direction::Load)) ||
         function.hasFnAttribute(cacheAttribute(Direction::Store));
}

/// Empty if it has none.
llvm::StringRef cacheOperatorOf(const llvm::Argument& argument, Direction direction);

struct Access {
  llvm::Instruction* instruction;
  Direction direction;
  llvm::Value* address;
  llvm::Value* stored; ///< null for a load
  llvm::Align alignment;
  llvm::StringRef explicitOperator; ///< empty for an ordinary load or store

  /// Nothing for a volatile or atomic access, which PTX gives no cache operator.
  static std::optional<Access> of(llvm::Instruction& instruction);

  llvm::Type* type() const { return (stored ? stored : instruction)->getType(); }

  /// Erases the instruction; `loaded` takes over its uses.
  void replaceWith(llvm::Value* loaded) const;
  void makeOrdinary() const;
};

llvm::SmallVector<Access> accessesIn(llvm::Function& function);

/// Emits `access`, whose own instruction is not looked at, as an explicit one.
llvm::CallInst* createExplicitAccess(llvm::IRBuilderBase& builder, const Access& access,
                                     llvm::Type* type);

/// Emits `access` as inline PTX, in as few instructions as its alignment allows. Returns what was
/// loaded. The type must fill its bytes, and be no aggregate.
llvm::Value* emitCachedAccess(const Access& access, llvm::StringRef cacheOperator, bool isGlobal,
                              llvm::function_ref<void(llvm::StringRef opcode)> onEach);

/// Turns a copy or a fill into loads and stores.
void expandMemoryIntrinsic(llvm::MemIntrinsic& intrinsic);

} // namespace kiln
