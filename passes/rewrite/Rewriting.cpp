#include "passes/rewrite/Rewriting.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace kiln {

SmallVector<CallBase*> callsOf(Function& callee) {
  SmallVector<CallBase*> calls;
  for (const Use& use : callee.uses())
    if (auto* call = dyn_cast<CallBase>(use.getUser()); call && call->isCallee(&use))
      calls.push_back(call);
  return calls;
}

CallInst* callExternal(IRBuilderBase& builder, StringRef name, Type* result,
                       ArrayRef<Value*> arguments) {
  const auto types = map_to_vector(arguments, [](Value* value) { return value->getType(); });
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(
      module.getOrInsertFunction(name, FunctionType::get(result, types, /*isVarArg=*/false)),
      arguments);
}

void replaceInstructions(Function& function,
                         function_ref<Value*(Instruction&, IRBuilder<>&)> rewrite) {
  IRBuilder<> builder(function.getContext());
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    builder.SetInsertPoint(&instruction);
    if (Value* replacement = rewrite(instruction, builder)) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }
}

Value* buildByElements(IRBuilderBase& builder, Type* type, ArrayRef<Value*> operands,
                       function_ref<Value*(ArrayRef<Value*>)> build) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  if (!vector)
    return build(operands);
  Value* result = PoisonValue::get(type);
  for (uint64_t index = 0; index < vector->getNumElements(); ++index) {
    SmallVector<Value*> elements;
    for (Value* operand : operands)
      elements.push_back(builder.CreateExtractElement(operand, index));
    result = builder.CreateInsertElement(result, build(elements), index);
  }
  return result;
}

void freezeConstantOperands(Instruction& user, function_ref<bool(const Value*)> test) {
  // In the entry block, so that it is ready for a phi too.
  const auto place = user.getFunction()->getEntryBlock().begin();
  for (Value* constant : SmallVector<Value*>(user.operand_values()))
    if (test(constant) && is_contained(user.operand_values(), constant))
      user.replaceUsesOfWith(constant, new FreezeInst(constant, "", place));
}

Constant* internString(Module& module, StringRef text) {
  Constant* bytes = ConstantDataArray::getString(module.getContext(), text);
  const std::string name = "kiln.text." + utohexstr(xxh3_64bits(text));
  if (GlobalVariable* known = module.getNamedGlobal(name);
      known && known->getInitializer() == bytes)
    return known;
  auto* variable = new GlobalVariable(module, bytes->getType(), /*isConstant=*/true,
                                      GlobalValue::PrivateLinkage, bytes, name);
  variable->setAlignment(Align(1));
  variable->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return variable;
}

void cloneIntoOtherModule(const Function& original, Function& copy, ValueToValueMapTy& copies) {
  for (auto [from, to] : zip_equal(original.args(), copy.args())) {
    to.setName(from.getName());
    copies[&from] = &to;
  }
  SmallVector<ReturnInst*> returns;
  NullForOtherGlobals materializer;
  CloneFunctionInto(&copy, &original, copies, CloneFunctionChangeType::ClonedModule, returns,
                    /*NameSuffix=*/"", /*CodeInfo=*/nullptr, /*TypeMapper=*/nullptr, &materializer);
}

void replaceBodyWithFatalCall(Function& function, StringRef callee, ArrayRef<Value*> arguments) {
  const GlobalValue::LinkageTypes linkage = function.getLinkage();
  function.deleteBody();
  function.setLinkage(linkage);
  function.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  function.removeFnAttr(Attribute::Memory);
  function.removeFnAttr(Attribute::WillReturn);

  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  callExternal(builder, callee, builder.getVoidTy(), arguments);
  builder.CreateUnreachable();
}

void eraseTogether(ArrayRef<GlobalValue*> values) {
  for (GlobalValue* value : values) {
    if (auto* function = dyn_cast<Function>(value))
      function->dropAllReferences();
    else
      cast<GlobalVariable>(value)->dropAllReferences();
  }
  for (GlobalValue* value : values) {
    value->removeDeadConstantUsers();
    value->eraseFromParent();
  }
}

void linkNeeded(Module& module, std::unique_ptr<Module> library) {
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  // A failure is reported through the context.
  Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded,
                      [](Module& linked, const StringSet<>& names) {
                        for (const StringRef name : names.keys()) {
                          GlobalValue* value = linked.getNamedValue(name);
                          if (value && !value->isDeclaration())
                            value->setLinkage(GlobalValue::InternalLinkage);
                        }
                      });
}

} // namespace kiln
