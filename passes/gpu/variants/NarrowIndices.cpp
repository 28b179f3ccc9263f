// A GPU computes in 32 bits, and takes two to four instructions for an operation of 64. Kiln's
// indices have 64, but in a variant most are known to fit 32, from its facts and its bounds checks.
//
//   %c = icmp slt i64 %x, (add %width, -1)       ; before
//   %o = mul i64 %y, %stride
//
//   %c = icmp slt i32 %x.low, (add %width.low, -1)   ; after
//   %o = mul.wide.u32 %y.low, %stride.low
//
// The low half of a sum or a product needs only the low halves of its operands. So only the
// operations that look at high halves need a proof. LLVM's passes would undo much of this, or could
// no longer take addresses apart, so it comes after them, just before instructions are selected.
#include "passes/gpu/variants/NarrowIndices.h"

#include "passes/Passes.h"
#include "passes/gpu/variants/Indices.h"
#include "passes/gpu/variants/Variant.h"
#include "passes/ir/Kernels.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

#define DEBUG_TYPE "kiln-narrow-indices"
ALWAYS_ENABLED_STATISTIC(narrowed, "Operations whose operands were narrowed to 32 bits");

namespace kiln {
namespace {

bool isWide(const Value* value) { return value->getType()->isIntegerTy(64); }

bool isShiftBelow(const Value* value, unsigned limit) {
  return match(value, m_Shl(m_Value(), m_SpecificInt_ICMP(ICmpInst::ICMP_ULT, APInt(64, limit))));
}

uint64_t elementSize(const GetElementPtrInst& address) {
  return address.getDataLayout().getTypeAllocSize(address.getSourceElementType());
}

bool scalesWideIndex(const GetElementPtrInst& address) {
  return address.getNumIndices() == 1 && isWide(address.getOperand(1)) &&
         address.getDataLayout().getIndexType(address.getType())->isIntegerTy(64) &&
         !isa<Constant>(address.getOperand(1)) && elementSize(address) > 1 &&
         isUInt<31>(elementSize(address));
}

/// Whether the low half of the result follows from those of the operands.
bool worksOnLowHalves(const Value* value) {
  const auto* operation = dyn_cast<BinaryOperator>(value);
  return operation && (operation->isBitwiseLogicOp() ||
                       is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                                    operation->getOpcode()) ||
                       isShiftBelow(value, 32));
}

/// An operation whose 64-bit operands are all extensions of their low halves.
struct Narrowing {
  Instruction* instruction;
  bool isSigned;
  /// Whether that holds of a scaled index only without the constant that is added to it.
  bool leavesConstant = false;
};

class Prover {
public:
  explicit Prover(const Variant& variant)
      : layout(variant.code->getDataLayout()), dominators(*variant.code), loops(dominators),
        assumptions(*variant.code), libraryFacts(variant.code->getParent()->getTargetTriple()),
        library(libraryFacts), values(&assumptions, &layout),
        evolution(*variant.code, library, assumptions, dominators, loops),
        hasNarrowGrid(!variant.isMerged() &&
                      is_contained(variant.description.facts, core::narrow_grid())) {}

  std::optional<Narrowing> prove(Instruction& instruction) {
    if (auto* address = dyn_cast<GetElementPtrInst>(&instruction))
      return scalesWideIndex(*address) ? fitIndex(instruction, address->getOperand(1))
                                       : std::nullopt;
    if (instruction.getNumOperands() == 0 || !isWide(instruction.getOperand(0)))
      return std::nullopt;
    if (isShiftBelow(&instruction, 31))
      return fitIndex(instruction, instruction.getOperand(0));
    if (isa<SIToFPInst, UIToFPInst>(instruction))
      return fit(instruction, instruction.getOperand(0));
    if (isa<ICmpInst, MinMaxIntrinsic>(instruction) || instruction.isIntDivRem() ||
        instruction.getOpcode() == Instruction::Mul)
      return fit(instruction, {instruction.getOperand(0), instruction.getOperand(1)});
    return std::nullopt;
  }

private:
  std::optional<Narrowing> fit(Instruction& instruction, ArrayRef<Value*> operands) {
    bool fitsUnsigned = true, fitsSigned = true;
    for (Value* operand : operands) {
      const ConstantRange range = rangeOf(operand, instruction);
      fitsUnsigned &= range.getActiveBits() <= 32;
      fitsSigned &= range.getMinSignedBits() <= 32;
    }
    // Negative numbers keep their unsigned order in 32 bits, but not their unsigned value. And the
    // signed quotient of two numbers that fit need not.
    if (instruction.isIntDivRem() || isa<UIToFPInst>(instruction))
      fitsSigned = false;
    if (!fitsUnsigned && !fitsSigned)
      return std::nullopt;
    return Narrowing{&instruction, !fitsUnsigned};
  }

  /// A constant that is added to an index is better left for the access to hold.
  std::optional<Narrowing> fitIndex(Instruction& instruction, Value* index) {
    if (Value* rest = nullptr; match(index, m_AddLike(m_Value(rest), m_ConstantInt())))
      if (const std::optional<Narrowing> found = fit(instruction, rest))
        return Narrowing{&instruction, found->isSigned, /*leavesConstant=*/true};
    return fit(instruction, index);
  }

  /// A bounds check also limits what was computed from the index before the check.
  ConstantRange rangeOf(Value* value, Instruction& place, unsigned depth = 0) {
    constexpr unsigned maxDepth = 3;
    const auto meet = [](const ConstantRange& a, const ConstantRange& b) {
      return a.intersectWith(b, ConstantRange::Signed);
    };
    ConstantRange range = meet(values.getConstantRange(value, &place, /*UndefAllowed=*/false),
                               evolution.getSignedRange(evolution.getSCEV(value)));
    // LLVM forgets inside nested loops what it knew before them.
    for (const Loop* loop = loops.getLoopFor(place.getParent());
         loop && loop->isLoopInvariant(value) && range.getMinSignedBits() >= 31;
         loop = loop->getParentLoop())
      if (BasicBlock* before = loop->getLoopPredecessor())
        range = meet(
            range, values.getConstantRange(value, before->getTerminator(), /*UndefAllowed=*/false));
    if (hasNarrowGrid && isThreadIndexAlongX(*value))
      return meet(range, {APInt(64, 0), APInt(64, core::max_narrow)});
    if (range.getMinSignedBits() < 31 || depth == maxDepth)
      return range;
    const auto ofOperand = [&](unsigned position) {
      return rangeOf(cast<Instruction>(value)->getOperand(position), place, depth + 1);
    };
    if (const auto* operation = dyn_cast<BinaryOperator>(value))
      return meet(range, ofOperand(0).binaryOp(operation->getOpcode(), ofOperand(1)));
    if (const auto* bound = dyn_cast<MinMaxIntrinsic>(value))
      return meet(range,
                  ConstantRange::intrinsic(bound->getIntrinsicID(), {ofOperand(0), ofOperand(1)}));
    return range;
  }

  const DataLayout& layout;
  DominatorTree dominators;
  LoopInfo loops;
  AssumptionCache assumptions;
  TargetLibraryInfoImpl libraryFacts;
  TargetLibraryInfo library;
  LazyValueInfo values;
  ScalarEvolution evolution;
  bool hasNarrowGrid;
};

class Rewriter {
public:
  explicit Rewriter(const Variant& variant)
      : variant(variant), builder(variant.code->getContext()) {}

  void rewrite(const Narrowing& narrowing) {
    Instruction& wide = *narrowing.instruction;
    builder.SetInsertPoint(&wide);
    wide.replaceAllUsesWith(emit(wide, narrowing));
    replaced.push_back(&wide);
  }

  void eraseDeadCode() { RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced); }

private:
  Value* emit(Instruction& wide, const Narrowing& narrowing) {
    const bool isSigned = narrowing.isSigned;
    if (auto* address = dyn_cast<GetElementPtrInst>(&wide))
      return builder.CreatePtrAdd(address->getPointerOperand(),
                                  scale(address->getOperand(1), elementSize(*address), narrowing));
    if (wide.getOpcode() == Instruction::Shl)
      return scale(wide.getOperand(0),
                   uint64_t{1} << cast<ConstantInt>(wide.getOperand(1))->getZExtValue(), narrowing);
    Value* const first = lowHalf(wide.getOperand(0));
    if (isa<CastInst>(wide))
      return isSigned ? builder.CreateSIToFP(first, wide.getType())
                      : builder.CreateUIToFP(first, wide.getType());
    Value* const second = lowHalf(wide.getOperand(1));
    if (wide.getOpcode() == Instruction::Mul)
      return multiply(first, second, isSigned);
    if (wide.isIntDivRem())
      return builder.CreateZExt(
          is_contained({Instruction::UDiv, Instruction::SDiv}, wide.getOpcode())
              ? builder.CreateUDiv(first, second)
              : builder.CreateURem(first, second),
          wide.getType());
    const auto relation = [&](ICmpInst::Predicate wanted) {
      return isSigned ? wanted : ICmpInst::getUnsignedPredicate(wanted);
    };
    if (const auto* test = dyn_cast<ICmpInst>(&wide))
      return builder.CreateICmp(relation(test->getPredicate()), first, second);
    const ICmpInst::Predicate order = relation(cast<MinMaxIntrinsic>(wide).getPredicate());
    return builder.CreateIntCast(
        builder.CreateBinaryIntrinsic(getMinMaxIntrinsic(getSelectPattern(order).Flavor), first,
                                      second),
        wide.getType(), isSigned);
  }

  Value* scale(Value* index, uint64_t factor, const Narrowing& narrowing) {
    if (!narrowing.leavesConstant)
      return multiply(lowHalf(index), builder.getInt32(factor), narrowing.isSigned);
    const auto* sum = cast<Instruction>(index);
    return builder.CreateAdd(
        multiply(lowHalf(sum->getOperand(0)), builder.getInt32(factor), narrowing.isSigned),
        builder.CreateMul(sum->getOperand(1), builder.getInt64(factor)));
  }

  /// `ptxas` makes one instruction of this and the addition to an address. The code generator
  /// would pick it only if it found both extensions beside the product.
  Value* multiply(Value* left, Value* right, bool isSigned) {
    auto* type = FunctionType::get(builder.getInt64Ty(), {left->getType(), right->getType()},
                                   /*isVarArg=*/false);
    CallInst* const product = builder.CreateCall(
        InlineAsm::get(type, isSigned ? "mul.wide.s32 $0, $1, $2;" : "mul.wide.u32 $0, $1, $2;",
                       isa<Constant>(right) ? "=l,r,n" : "=l,r,r", /*hasSideEffects=*/false),
        {left, right});
    product->setDoesNotAccessMemory();
    product->setDoesNotThrow();
    product->addFnAttr(Attribute::WillReturn);
    products[product] = {left, right};
    return product;
  }

  /// The argument that `value` masks, if a fact says that the mask changes nothing.
  Value* unmasked(Value* value) const {
    Value* source = nullptr;
    uint64_t mask = 0;
    if (!match(value, m_And(m_Value(source), m_ConstantInt(mask))) || !isa<Argument>(source) ||
        !isMask_64(mask))
      return value;
    const core::fact bound = core::fact_of_leaf(
        cast<Argument>(source)->getArgNo(), core::predicate::within, static_cast<int64_t>(mask));
    return is_contained(variant.description.facts, bound) ? source : value;
  }

  /// The code generator and `ptxas` drop what repeats, and move out of a loop what they can.
  Value* lowHalf(Value* value, unsigned depth = 0) {
    constexpr unsigned maxDepth = 4;
    value = unmasked(value);
    if (isa<ZExtInst, SExtInst>(value))
      return builder.CreateIntCast(cast<Instruction>(value)->getOperand(0), builder.getInt32Ty(),
                                   isa<SExtInst>(value));
    if (const auto product = products.find(value); product != products.end())
      return builder.CreateMul(product->second.first, product->second.second);
    if (!worksOnLowHalves(value) || depth == maxDepth)
      return builder.CreateTrunc(value, builder.getInt32Ty());
    const auto* operation = cast<BinaryOperator>(value);
    Value* const left = lowHalf(operation->getOperand(0), depth + 1);
    return builder.CreateBinOp(operation->getOpcode(), left,
                               lowHalf(operation->getOperand(1), depth + 1));
  }

  const Variant& variant;
  IRBuilder<> builder;
  SmallVector<WeakTrackingVH> replaced;
  DenseMap<const Value*, std::pair<Value*, Value*>> products;
};

template <class Kind>
SmallVector<Narrowing> findNarrowings(const Variant& variant) {
  SmallVector<Narrowing> narrowings;
  Prover prover(variant);
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(variant.code))
    for (Instruction& instruction : make_filter_range(*block, IsaPred<Kind>))
      if (const std::optional<Narrowing> found = prover.prove(instruction))
        narrowings.push_back(*found);
  return narrowings;
}

template <class Kind>
void narrowAll(const Variant& variant) {
  Rewriter rewriter(variant);
  for (const Narrowing& narrowing : findNarrowings<Kind>(variant)) {
    rewriter.rewrite(narrowing);
    ++narrowed;
  }
  rewriter.eraseDeadCode();
}

} // namespace

void narrowIndicesOf(Function& function) {
  if (isVariant(function))
    narrowAll<Instruction>({&function, readDescription(function).variants.front()});
}

void narrowExtremesOf(const Variant& variant) { narrowAll<MinMaxIntrinsic>(variant); }

void narrowIndices(Module& module, ModuleAnalysisManager& /*analyses*/) {
  for (Function* kernel : kernelsOf(module))
    narrowIndicesOf(*kernel);
}

} // namespace kiln
