#include "passes/gpu/optimize/ReadOnlyArrays.h"

#include "passes/ir/Kernels.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace kiln {
namespace {

bool isOnlyReadInvariantly(const Argument& array) {
  SmallSetVector<const Value*, 32> users;
  users.insert_range(array.users());
  for (size_t next = 0; next < users.size(); ++next) {
    const auto& user = *cast<Instruction>(users[next]);
    if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst, FreezeInst>(user))
      users.insert_range(user.users());
    else if (!user.hasMetadata(LLVMContext::MD_invariant_load) && !isa<ICmpInst>(user))
      return false;
  }
  return any_of(users, IsaPred<LoadInst>);
}

} // namespace

ReadOnlyArrays::ReadOnlyArrays(Module& module) {
  for (Function* kernel : kernelsOf(module))
    for (Argument& each : kernel->args())
      if (each.getType()->isPointerTy() && !each.hasByValAttr() && isOnlyReadInvariantly(each))
        arguments.insert(&each);
}

void ReadOnlyArrays::markLoadsAgain(Module& module) const {
  for (Function* kernel : kernelsOf(module))
    for (Instruction& each : instructions(*kernel))
      if (auto* load = dyn_cast<LoadInst>(&each);
          load && arguments.contains(getUnderlyingObject(load->getPointerOperand())))
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(module.getContext(), {}));
}

} // namespace kiln
