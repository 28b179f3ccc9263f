#include "passes/gpu/merging/Layouts.h"

#include "passes/gpu/merging/MergeObstacles.h"
#include "passes/gpu/merging/MergedWarp.h"
#include "passes/gpu/optimize/RunPasses.h"
#include "passes/gpu/variants/Substitute.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;
using namespace llvm::Intrinsic;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

using core::hidden_argument;
using core::predicate;
using core::quantity;

/// Emits code in a new entry block, and redirects the reads of registers that were there before.
class Prologue : public IRBuilder<> {
public:
  explicit Prologue(Function& code) : IRBuilder(code.getContext()), body(code.getEntryBlock()) {
    for (Instruction& instruction : instructions(code))
      if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
        reads[call->getIntrinsicID()].push_back(&instruction);
    // The limits were those of the user's blocks.
    code.removeFnAttr("nvvm.maxntid");
    code.removeFnAttr("nvvm.minctasm");
    SetInsertPoint(BasicBlock::Create(code.getContext(), "", &code, &body));
  }

  Value* read(ID which) { return CreateIntrinsic(which, {}); }
  bool wasRead(ID which) const { return reads.contains(which); }

  Value* times(Value* number, unsigned factor) {
    return CreateShl(number, Log2_32(factor), "", /*HasNUW=*/true, /*HasNSW=*/true);
  }

  void redirect(ID which, Value* value) { replaceCalls(reads.lookup(which), value); }

  /// The same for each product of two registers, ahead of `redirect`.
  void redirectProducts(ID first, ID second, Value* value) {
    const SmallVector<Instruction*> seconds = reads.lookup(second);
    for (Instruction* read : reads.lookup(first))
      for (User* product : to_vector(read->users()))
        if (Value* other = nullptr; match(product, m_c_Mul(m_Specific(read), m_Value(other))) &&
                                    is_contained(seconds, other))
          product->replaceAllUsesWith(value);
  }

  void enter() { CreateBr(&body); }

  /// Threads without `isWanted` return at once.
  void enterIf(Value* isWanted) {
    BasicBlock* const surplus = BasicBlock::Create(Context, "", body.getParent());
    ReturnInst::Create(Context, surplus);
    CreateCondBr(isWanted, &body, surplus);
  }

private:
  BasicBlock& body;
  SmallDenseMap<ID, SmallVector<Instruction*>> reads;
};

Argument& withRange(Argument& count, uint64_t most) {
  count.addAttr(Attribute::get(count.getContext(), Attribute::Range,
                               ConstantRange(APInt(32, 1), APInt(32, most + 1))));
  return count;
}

Argument& threadsAlong(const Axis& axis, const Variant& variant) {
  return variant.hidden(axis.number ? hidden_argument::threads_y : hidden_argument::threads_x);
}

Argument& blockAlong(const Axis& axis, const Variant& variant) {
  return variant.hidden(axis.number ? hidden_argument::block_y : hidden_argument::block_x);
}

/// A thread's position in the real grid along `real` is the user's along `users`. Returns whether
/// the user asked for that position.
Value* mapAxis(Prologue& prologue, Variant& variant, const Axis& users, const Axis& real) {
  constexpr unsigned maxBlock = 1024;
  const auto requireOne = [&](quantity of) {
    variant.require(core::fact_of(of, users.number, predicate::equal, 1));
  };
  if (!prologue.wasRead(users.thread) && !prologue.wasRead(users.block)) {
    requireOne(quantity::threads);
    prologue.redirect(users.threads, prologue.getInt32(1));
    prologue.redirect(users.blocks, prologue.getInt32(1));
    return prologue.getTrue();
  }
  Value* const threads = &withRange(threadsAlong(users, variant), core::max_narrow);
  Value* block = &withRange(blockAlong(users, variant), maxBlock);
  if (!prologue.wasRead(users.thread)) {
    requireOne(quantity::block);
    block = prologue.getInt32(1);
  }
  Value* const position = prologue.CreateAdd(
      prologue.CreateMul(prologue.read(real.block), prologue.read(real.threads), "", true, true),
      prologue.read(real.thread), "", /*HasNUW=*/true, /*HasNSW=*/true);
  // `ctaid * ntid + tid` folds to the position, so most kernels are left with no division.
  Value* const thread = prologue.CreateURem(position, block);
  prologue.redirectProducts(users.block, users.threads, prologue.CreateSub(position, thread));
  prologue.redirectProducts(users.blocks, users.threads, threads);
  prologue.redirect(users.thread, thread);
  prologue.redirect(users.threads, block);
  prologue.redirect(users.block, prologue.CreateUDiv(position, block));
  prologue.redirect(users.blocks, prologue.CreateUDiv(threads, block));
  return prologue.CreateICmpULT(position, threads);
}

/// Strands that agree on their block, and on whether they were asked for, stay in step.
void alignToStrands(Variant& variant, const Axis& users, unsigned strands, bool isOftenOdd) {
  const auto require = [&](quantity of, Argument& number) {
    variant.require(core::fact_of(of, users.number, predicate::multiple, strands));
    clearLowBits(number, Log2_32(strands));
  };
  const bool tellsBlocksApart = !blockAlong(users, variant).use_empty();
  if (strands > 1 && tellsBlocksApart)
    require(quantity::block, blockAlong(users, variant));
  if (strands > 1 && (tellsBlocksApart || !isOftenOdd))
    require(quantity::threads, threadsAlong(users, variant));
}

/// Makes `code` use copy number `position` of `count`.
void replicate(GlobalVariable& shared, Function& code, unsigned count, Value* position,
               Prologue& prologue) {
  const Align alignment = std::max(shared.getAlign().valueOrOne(), Align(16));
  Type* const copy = ArrayType::get(
      prologue.getInt8Ty(),
      alignTo(code.getDataLayout().getTypeAllocSize(shared.getValueType()), alignment));
  Type* const type = ArrayType::get(copy, count);
  auto* const copies = new GlobalVariable(*code.getParent(), type, /*isConstant=*/false,
                                          GlobalValue::InternalLinkage, UndefValue::get(type),
                                          shared.getName() + "$packed", nullptr,
                                          GlobalValue::NotThreadLocal, shared.getAddressSpace());
  copies->setAlignment(alignment);
  convertUsersOfConstantsToInstructions(&shared, &code);
  shared.replaceUsesWithIf(prologue.CreateInBoundsGEP(copy, copies, position), [&](const Use& use) {
    const auto* user = dyn_cast<Instruction>(use.getUser());
    return user && user->getFunction() == &code;
  });
}

/// The real block holds `count` of the user's, and this thread is in number `position`.
void enterPackedBlock(Prologue& prologue, const Variant& variant, Value* position, Value* count) {
  Value* const width = &withRange(variant.hidden(hidden_argument::grid_width), core::max_narrow);
  Value* const block =
      prologue.CreateNUWAdd(prologue.CreateNUWMul(prologue.read(xAxis.block), count), position);
  prologue.redirect(xAxis.block, prologue.CreateAnd(block, core::max_narrow));
  prologue.redirect(xAxis.blocks, width);
  prologue.redirect(nvvm_read_ptx_sreg_tid_z, prologue.getInt32(0));
  prologue.redirect(nvvm_read_ptx_sreg_ntid_z, prologue.getInt32(1));
  prologue.enterIf(prologue.CreateICmpULT(block, width));
}

} // namespace

Instruction* shortenBlocks(Function& code, const Axis& axis, unsigned strands) {
  Prologue prologue(code);
  Value* const first = prologue.times(prologue.read(axis.thread), strands);
  prologue.redirect(axis.thread, first);
  prologue.redirect(axis.threads, prologue.times(prologue.read(axis.threads), strands));
  prologue.enter();
  return cast<Instruction>(first);
}

Instruction* interleaveWarps(Function& code, unsigned strands) {
  Prologue prologue(code);
  Value* const thread = prologue.read(xAxis.thread);
  Value* const first = prologue.times(prologue.CreateLShr(thread, Log2_32(warpSize)), strands);
  prologue.redirect(xAxis.thread,
                    prologue.CreateOr(prologue.times(first, warpSize),
                                      prologue.CreateAnd(thread, warpSize - 1), "", true));
  prologue.redirect(xAxis.threads, prologue.times(prologue.read(xAxis.threads), strands));
  prologue.enter();
  return cast<Instruction>(first);
}

void packBlocks(const Variant& variant) {
  Prologue prologue(*variant.code);
  Value* const count = prologue.read(yAxis.threads);
  Value* const position = prologue.read(yAxis.thread);
  prologue.redirect(yAxis.thread, prologue.read(nvvm_read_ptx_sreg_tid_z));
  prologue.redirect(yAxis.threads, prologue.read(nvvm_read_ptx_sreg_ntid_z));
  enterPackedBlock(prologue, variant, position, count);
}

void packBlocksInWarps(const Variant& variant) {
  Function& code = *variant.code;
  const unsigned count = variant.description.packed_blocks;
  const SmallVector<GlobalVariable*> variables = sharedVariablesOf(code);
  Prologue prologue(code);
  Value* const position = prologue.read(nvvm_read_ptx_sreg_tid_z);
  for (GlobalVariable* shared : variables)
    replicate(*shared, code, count, position, prologue);

  Value* const threads =
      prologue.CreateMul(prologue.read(xAxis.threads), prologue.read(yAxis.threads));
  Value* const lanes = prologue.CreateShl(
      prologue.CreateLShr(prologue.getInt32(-1),
                          prologue.CreateSub(prologue.getInt32(warpSize), threads)),
      prologue.CreateAnd(prologue.CreateMul(position, threads), warpSize - 1));
  for (Instruction& barrier : make_early_inc_range(instructions(code)))
    if (isBlockBarrier(barrier)) {
      IRBuilder<>(&barrier).CreateIntrinsic(nvvm_bar_warp_sync, lanes);
      barrier.eraseFromParent();
    }
  enterPackedBlock(prologue, variant, position, prologue.getInt32(count));
}

const core::hidden_argument_list& argumentsForAnyBlock() {
  static const core::hidden_argument_list list = {
      hidden_argument::threads_x, hidden_argument::threads_y, hidden_argument::block_x,
      hidden_argument::block_y};
  return list;
}

void runInAnyBlock(Variant& variant, ModuleAnalysisManager& analyses) {
  core::variant& description = variant.description;
  description.any_block = true;
  const Axis& columns = description.swaps_axes ? yAxis : xAxis;
  const Axis& rows = description.swaps_axes ? xAxis : yAxis;
  Prologue prologue(*variant.code);
  Value* const hasColumn = mapAxis(prologue, variant, columns, xAxis);
  prologue.enterIf(prologue.CreateAnd(hasColumn, mapAxis(prologue, variant, rows, yAxis)));
  // This test joins the kernel's own bounds check, so that strands part at one branch, not two.
  runPasses(*variant.code,
            "instsimplify,instcombine<no-verify-fixpoint>,simplifycfg<bonus-inst-threshold=16>",
            analyses);
  if (!description.interleaves)
    alignToStrands(variant, columns, description.merged_threads, /*isOftenOdd=*/false);
  alignToStrands(variant, rows, description.merged_rows, /*isOftenOdd=*/true);
}

} // namespace kiln
