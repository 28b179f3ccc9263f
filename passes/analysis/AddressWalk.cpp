#include "passes/analysis/AddressWalk.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace kiln {
namespace {

class AddressWalk {
public:
  bool isOnlyRead(const GlobalVariable& variable) {
    addresses.insert(&variable);
    for (size_t next = 0; next < addresses.size(); ++next)
      if (!all_of(addresses[next]->uses(), [&](const Use& use) { return follow(use); }))
        return false;
    return true;
  }

private:
  /// False if the use may write, or lose track of the address.
  bool follow(const Use& use) {
    const User* const user = use.getUser();
    if (isa<GEPOperator, PHINode, SelectInst>(user)) {
      addresses.insert(user);
      return true;
    }
    if (const auto* store = dyn_cast<StoreInst>(user))
      return use.getOperandNo() == 0 && followVariable(store->getPointerOperand());
    if (const auto* copy = dyn_cast<MemTransferInst>(user))
      return &use == &copy->getRawSourceUse() && !copy->isVolatile();
    if (const auto* call = dyn_cast<CallBase>(user))
      return call->isArgOperand(&use) && followArgument(*call, call->getArgOperandNo(&use));
    if (const auto* result = dyn_cast<ReturnInst>(user))
      return followResult(*result->getFunction());
    if (const auto* load = dyn_cast<LoadInst>(user))
      return load->isSimple();
    return isa<ICmpInst>(user) ||
           (isa<Constant>(user) && !isa<GlobalValue>(user) && user->use_empty());
  }

  bool followVariable(const Value* address) {
    const auto* variable = dyn_cast<AllocaInst>(address);
    if (!variable || !isAllocaPromotable(variable))
      return false;
    for (const User* user : variable->users())
      if (isa<LoadInst>(user))
        addresses.insert(user);
    return true;
  }

  bool followArgument(const CallBase& call, unsigned position) {
    const Function* const callee = call.getCalledFunction();
    if (call.isByValArgument(position))
      return true;
    if (!callee || callee->isDeclaration() || callee->isInterposable() ||
        position >= callee->arg_size())
      return false;
    addresses.insert(callee->getArg(position));
    return true;
  }

  /// Other files could call a function that is not `static`. An inline one can return the address
  /// only if it was given it.
  bool followResult(const Function& function) {
    const bool isGiven =
        any_of(function.args(), [&](const Argument& each) { return addresses.contains(&each); });
    if (function.hasAddressTaken() ||
        !(function.hasLocalLinkage() || (function.hasLinkOnceODRLinkage() && isGiven)))
      return false;
    for (const User* user : function.users())
      if (isa<CallBase>(user))
        addresses.insert(user);
    return true;
  }

  SetVector<const Value*> addresses;
};

} // namespace

bool isOnlyRead(const GlobalVariable& variable) { return AddressWalk().isOnlyRead(variable); }

} // namespace kiln
