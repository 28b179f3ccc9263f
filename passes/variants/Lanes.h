// How a value differs among a few neighbouring threads, the lanes, that run in step.
#pragma once

#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

namespace kiln {

struct Shape {
  enum Kind : uint8_t {
    Unknown, ///< not worked out yet
    Uniform, ///< the same in every lane
    Packed,  ///< the low bits are the lane's number, and the others are uniform
    /// Lane 0's value plus `step` for each lane. This trusts flags such as `nsw`, so it holds only
    /// where no lane's value may be poison, as for the address of an access.
    Linear,
    Varying,
  };

  Kind kind = Unknown;
  int64_t step = 0;
  /// Whether the lanes' values, read as signed or as unsigned numbers, do not wrap.
  bool exactSigned = true;
  bool exactUnsigned = true;

  bool hasStep() const { return kind == Packed || kind == Linear; }
  bool operator==(const Shape&) const = default;
};

/// The code that lanes may run apart, after a branch on which they can disagree.
struct DivergentRegion {
  llvm::SmallSetVector<llvm::BasicBlock*, 8> blocks;
  llvm::BasicBlock* join = nullptr;                    ///< null if the lanes need not meet again
  llvm::SmallSetVector<llvm::Instruction*, 8> results; ///< set in the region, and read after it
};

class LaneAnalysis {
public:
  /// An estimate takes it that lanes agree on every branch, and that nothing wraps.
  enum Rigour : bool { Estimate, Proof };

  /// Each of `seeds` is packed, and holds lane 0's value. `lanes` is a power of two.
  LaneAnalysis(llvm::Function& function, llvm::ArrayRef<llvm::Instruction*> seeds, unsigned lanes,
               Rigour rigour = Proof);

  unsigned lanes() const { return laneCount; }
  Shape shapeOf(const llvm::Value* value) const;
  const llvm::DominatorTree& dominators() const { return tree; }

  /// By the block whose branch starts each.
  const llvm::MapVector<llvm::BasicBlock*, DivergentRegion>& regions() const { return divergent; }

  /// Whether the lanes got this value on different paths.
  bool isResultOfRegion(const llvm::Value* value) const { return rejoined.contains(value); }

  /// Whether the condition only compares indices with bounds, so that lanes nearly always agree.
  bool isCoherent(const llvm::Value* condition) const;

private:
  bool update(llvm::Instruction& instruction);
  bool addRegion(llvm::BasicBlock& start);
  Shape transfer(const llvm::Instruction& instruction) const;
  std::optional<Shape::Kind> transferPacked(const llvm::Instruction& instruction) const;
  Shape transferLinear(const llvm::Instruction& instruction) const;
  Shape transferAddress(const llvm::GetElementPtrInst& address) const;

  const llvm::DataLayout& layout;
  unsigned laneCount;
  Rigour rigour;
  llvm::DominatorTree tree;
  llvm::PostDominatorTree postDominators;
  llvm::SmallPtrSet<const llvm::Value*, 4> seeds;
  llvm::DenseMap<const llvm::Value*, Shape> shapes;
  llvm::DenseSet<const llvm::Value*> rejoined;
  llvm::MapVector<llvm::BasicBlock*, DivergentRegion> divergent;
};

} // namespace kiln
