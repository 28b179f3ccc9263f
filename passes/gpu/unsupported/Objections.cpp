// The wording of what a GPU cannot run: each says what is wrong, and what to do about it.
#include "passes/gpu/unsupported/Objections.h"

#include "passes/analysis/Reachability.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/InlinePtx.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Options.h"
#include "passes/ir/StaticGuards.h"
#include "passes/ir/Variables.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace kiln {
namespace {

constexpr StringLiteral hostOnly = " is for the host; a kernel needs portable C++";

bool holdsSharedAddress(GlobalVariable& variable) {
  GlobalSet mentioned;
  collectGlobals(*variable.getInitializer(), mentioned);
  return any_of(mentioned, [](GlobalValue* value) { return attributeOf(*value, mark::shared); });
}

std::string threadLocalObjection(StringRef name) {
  return ("'" + name + "' is thread_local, which a kernel cannot use; make it a local variable")
      .str();
}

std::string runTimeObjection(StringRef name, const GlobalVariable* variable, bool isGuarded) {
  const StringRef obstacle = variable ? attributeOf(*variable, mark::immutable).value_or("") : "";
  return ("'" + name + "' is " + (isGuarded ? "a static variable that is " : "") +
          "initialised at run time" + (obstacle.empty() ? "" : ", since its initialiser ") +
          obstacle + "; make it constexpr, or pass it as an argument")
      .str();
}

bool readsVariableArguments(const Function& function) {
  return function.isVarArg() && isOutlined(function) &&
         any_of(instructions(function), IsaPred<VAStartInst>);
}

/// What concerns the host's processor, its stack or its way of throwing.
bool isHostIntrinsic(const Function& function) {
  static const Regex names(
      "^llvm\\.(addressofreturnaddress|clear_cache|eh\\.|frameaddress|matrix\\."
      "|read_|returnaddress|(get|set|reset)\\.(fpenv|fpmode|rounding)"
      "|thread\\.pointer|write_register|fpto[su]i\\.sat\\.i[0-9]{3})");
  return function.isTargetIntrinsic() ? !function.getName().starts_with("llvm.nvvm.")
                                      : function.isIntrinsic() && names.match(function.getName());
}

bool holdsQuadruple(const Type* type) {
  return type->isFP128Ty() || any_of(type->subtypes(), holdsQuadruple);
}

} // namespace

std::string objectionTo(GlobalVariable& variable) {
  const std::string name = displayName(variable);
  if (attributeOf(variable, mark::shared) || !variableSymbolOf(variable).value_or("").empty())
    return "";
  if (variable.isThreadLocal())
    return threadLocalObjection(name);
  if (const std::string symbol = symbolGuardedBy(variable);
      !symbol.empty() && !variable.isConstant())
    return runTimeObjection(demangle(symbol), variable.getParent()->getNamedGlobal(symbol), true);
  if (!variable.isConstant() && attributeOf(variable, mark::immutable))
    return runTimeObjection(name, &variable, false);
  if (!variable.isConstant())
    return "'" + name +
           "' is a variable of the host, which a kernel cannot use; pass it as an argument, "
           "make it constexpr, or tag it [[kiln::device]] or [[kiln::constant]]";
  if (!variable.hasInitializer())
    return "'" + name + "' has no definition in " +
           (Options::of(*variable.getParent()).isLinkStep
                ? "a file that was built with WHOLE_PROGRAM; build its file so"
                : "this file; define it here, build with WHOLE_PROGRAM") +
           ", or pass it as an argument";
  if (holdsSharedAddress(variable))
    return "'" + name +
           "' holds the address of a shared variable, which differs between blocks; take the "
           "address in the kernel";
  return "";
}

std::string objectionTo(const Function& function) {
  StringRef symbol = attributeOf(function, mark::outlined).value_or(function.getName());
  if (symbol == "__errno_location")
    return "a kernel has no 'errno'; test the function's result instead";
  if (symbol.consume_front("_ZTW"))
    return threadLocalObjection(demangle(("_Z" + symbol).str()));
  if (readsVariableArguments(function))
    return "'" + displayName(function) +
           "' is variadic, which a kernel cannot call; use a template parameter pack";
  return "";
}

std::string objectionTo(const CallBase& call) {
  if (isInlinePtx(call))
    return "";
  if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
      assembly && (!assembly->getAsmString().empty() || isa<CallBrInst>(call)))
    return ("the inline assembly '" + assembly->getAsmString() + "'" + hostOnly).str();
  const Function* callee = call.getCalledFunction();
  if (callee && isHostIntrinsic(*callee))
    return ("the intrinsic '" + callee->getName() + "'" + hostOnly).str();
  return "";
}

std::string objectionToTypesOf(const Instruction& instruction) {
  constexpr unsigned firstSegmentSpace = 256;
  const auto isQuadruple = [](const Value* value) { return holdsQuadruple(value->getType()); };
  if (isQuadruple(&instruction) || any_of(instruction.operand_values(), isQuadruple))
    return "a GPU has no '__float128'; use 'double'";
  if (any_of(instruction.operand_values(), [](const Value* value) {
        return value->getType()->isPointerTy() &&
               value->getType()->getPointerAddressSpace() >= firstSegmentSpace;
      }))
    return ("a pointer into another address space" + hostOnly).str();
  return "";
}

std::string objectionToUndefined(const Function& function) {
  if (function.getName() == "__dynamic_cast")
    return "a kernel cannot use 'dynamic_cast'; use a virtual function, or 'static_cast'";
  const std::string missing = "'" + displayName(function) + "' has no device definition; ";
  const Options options = Options::of(*function.getParent());
  if (options.isLinkStep)
    return missing + "a kernel can call only what is defined in a file or static library that was "
                     "built with WHOLE_PROGRAM, or declared [[kiln::device]]";
  return missing +
         "a kernel can call only what is defined in its translation unit, or declared "
         "[[kiln::device]]" +
         (options.wholeProgram
              ? ""
              : "; for the program's other files, use kiln_enable(... WHOLE_PROGRAM)");
}

} // namespace kiln
