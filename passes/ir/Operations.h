// What a call does on a GPU. Every pass asks here, and the answers are in Operations.def.
#pragma once

#include "llvm/IR/InstrTypes.h"

namespace kiln {

struct Operation {
  enum class Memory : std::uint8_t {
    Declared, ///< as the call's attributes say; with none, it may touch anything
    None,     ///< it touches none, whatever its attributes claim to keep it in place
    Meeting,  ///< it touches none, but waits for the threads of its scope, whose writes then show
    Fence,    ///< it may touch any, and writes from anywhere may show, even another kernel's
  };
  /// The threads that take part.
  enum class Scope : std::uint8_t { Thread, Warp, Block, Cluster, Grid, Unknown };
  /// How the result differs between threads that give the same operands.
  enum class Result : std::uint8_t {
    Same,      ///< it does not, or there is none
    Index,     ///< it is the thread's place in the launch
    Combined,  ///< it does not, but it is made from the operands of all in the scope
    Exchanged, ///< it is another lane's operand
    Placed,    ///< it depends on where or when the thread runs
    Unknown,
  };
  enum class CpuForm : std::uint8_t {
    Absent,
    Inline, ///< cpu/LowerCpuPrimitives.cpp reads it from the thread's context
    Call,   ///< `kiln_cpu_NAME` in libkiln
  };

  // The defaults are the safe ones, for an operation that nothing is known of.
  llvm::StringRef primitive = {}; ///< without `__kiln_`; empty if there is none
  llvm::StringRef spelling = {};
  Memory memory = Memory::Declared;
  Scope scope = Scope::Unknown;
  Result result = Result::Unknown;
  unsigned leastCapability = 0;
  CpuForm cpu = CpuForm::Absent;

  /// Whether what other threads wrote may become visible.
  bool showsWrites() const { return memory == Memory::Meeting || memory == Memory::Fence; }
  /// The same, for threads outside the block.
  bool showsDistantWrites() const {
    return memory == Memory::Fence || (memory == Memory::Meeting && scope > Scope::Block);
  }
  bool takesOthersOperands() const {
    return result == Result::Combined || result == Result::Exchanged;
  }
  /// Whether it reads or writes nothing itself.
  bool onlyOrders() const { return memory == Memory::None || memory == Memory::Meeting; }
};

/// Null if `function` is no primitive.
const Operation* findPrimitive(const llvm::Function& function);
inline bool isPrimitive(const llvm::Function& function) { return findPrimitive(function); }
bool isGridBarrier(const llvm::Function& function);

/// A call that the table lacks is judged by its attributes, which is right once it is retargeted.
Operation operationOf(const llvm::CallBase& call);

/// Whether threads must make this call together, so that it cannot be copied into other paths.
bool isCollective(const llvm::Instruction& instruction);

} // namespace kiln
