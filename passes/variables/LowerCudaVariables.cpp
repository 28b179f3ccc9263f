// <kiln/cuda.hpp> declares `threadIdx` and its kin, and `extern __shared__` arrays, as variables
// that nothing defines. Each use becomes the primitives that Kiln's own functions call.
//
//   %y = load i32, ptr getelementptr (i8, ptr @__kiln_thread_idx, i64 4)  ; before
//   store float 0.0, ptr @__kiln_extern_shared
//
//   %y = call i32 @__kiln_special_register(i32 1)                         ; after
//   %start = call ptr @__kiln_dynamic_shared()
//   store float 0.0, ptr %start
//
// Where an index is copied whole or bound to a reference, the function gets its own copy.
#include "passes/Passes.h"
#include "passes/ir/Annotations.h"
#include "passes/ir/Diagnostic.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/IR/Operator.h"
#include "llvm/IR/ReplaceConstant.h"

#include <kiln/detail/abi.hpp>

using namespace llvm;

namespace kiln {
namespace {

constexpr unsigned axes = 3;
constexpr unsigned registerBytes = 4;

constexpr std::pair<StringLiteral, detail::special_register> indexVariables[] = {
    {"__kiln_thread_idx", detail::thread_idx_x},
    {"__kiln_block_idx", detail::block_idx_x},
    {"__kiln_block_dim", detail::block_dim_x},
    {"__kiln_grid_dim", detail::grid_dim_x},
};

Value* callPrimitive(IRBuilder<>& builder, StringRef name, Type* type, ArrayRef<Value*> arguments) {
  CallInst* call = callExternal(builder, name, type, arguments);
  call->setDoesNotThrow();
  return call;
}

Value* readRegister(IRBuilder<>& builder, unsigned which) {
  return callPrimitive(builder, "__kiln_special_register", builder.getInt32Ty(),
                       builder.getInt32(which));
}

/// Builds the address at each use, since the host's copy of a function may run its other paths.
void replaceAddress(GlobalVariable& variable, function_ref<Value*(IRBuilder<>&)> build) {
  convertUsersOfConstantsToInstructions(&variable);
  // A phi must get one value from all the edges of one block.
  DenseMap<Instruction*, Value*> built;
  for (Use& use : make_early_inc_range(variable.uses())) {
    auto* where = dyn_cast<Instruction>(use.getUser());
    if (!where)
      return reportError(*variable.getParent(),
                         "a static variable holds the address of a thread's index or of an 'extern "
                         "__shared__' array; take the address in the kernel");
    if (auto* phi = dyn_cast<PHINode>(where))
      where = phi->getIncomingBlock(use)->getTerminator();
    IRBuilder<> builder(where);
    Value*& address = built[where];
    if (!address)
      address = build(builder);
    use.set(address);
  }
  variable.eraseFromParent();
}

/// Clang may keep a function's result in a variable until its one `ret`.
bool returnsAddress(const Use& use) {
  const auto* store = dyn_cast<StoreInst>(use.getUser());
  if (!store)
    return isa<ReturnInst>(use.getUser());
  const auto* slot = dyn_cast<AllocaInst>(store->getPointerOperand());
  return slot && any_of(slot->users(), [](const User* load) {
           return isa<LoadInst>(load) && any_of(load->users(), IsaPred<ReturnInst>);
         });
}

void replaceLoads(Value& address, uint64_t offset, unsigned first, const DataLayout& layout) {
  for (Use& use : make_early_inc_range(address.uses())) {
    APInt further(64, 0);
    if (auto* member = dyn_cast<GEPOperator>(use.getUser());
        member && member->accumulateConstantOffset(layout, further)) {
      replaceLoads(*member, offset + further.getZExtValue(), first, layout);
    } else if (auto* load = dyn_cast<LoadInst>(use.getUser());
               load && load->getType()->isIntegerTy(32) && offset % registerBytes == 0 &&
               offset < axes * registerBytes) {
      IRBuilder<> builder(load);
      load->replaceAllUsesWith(readRegister(builder, first + offset / registerBytes));
      load->eraseFromParent();
    } else if (returnsAddress(use)) {
      report(*cast<Instruction>(use.getUser()), DS_Error,
             "a thread's or block's index has no address to return; return it by value");
    }
  }
}

Value* copyRegisters(IRBuilder<>& builder, unsigned first) {
  Type* type = ArrayType::get(builder.getInt32Ty(), axes);
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Value* copy = IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  for (const unsigned axis : seq(axes))
    builder.CreateStore(readRegister(builder, first + axis),
                        builder.CreateConstInBoundsGEP2_32(type, copy, 0, axis));
  return copy;
}

} // namespace

void lowerCudaVariables(Module& module, ModuleAnalysisManager& /*analyses*/) {
  for (const auto& [symbol, first] : indexVariables) {
    if (GlobalVariable* variable = module.getNamedGlobal(symbol)) {
      replaceLoads(*variable, 0, first, module.getDataLayout());
      variable->removeDeadConstantUsers();
      replaceAddress(*variable,
                     [&](IRBuilder<>& builder) { return copyRegisters(builder, first); });
    }
  }

  GlobalVariable* shared = module.getNamedGlobal(annotation::dynamicSharedSymbol);
  if (!shared)
    return;
  if (!shared->isDeclaration())
    return reportError(module, "a variable has the name of an 'extern __shared__' array; rename "
                               "one of them");
  // The one symbol does not say what each array asked for, so all get the most that one may.
  replaceAddress(*shared, [&](IRBuilder<>& builder) {
    Value* start = callPrimitive(builder, "__kiln_dynamic_shared", builder.getPtrTy(), {});
    builder.CreateAlignmentAssumption(module.getDataLayout(), start, 128);
    return start;
  });
}

} // namespace kiln
