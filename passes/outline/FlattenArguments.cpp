// Gives each kernel one parameter a leaf. How the host passes a struct is never decoded: the leaves
// are stored into objects, and the entry, which Clang compiled, makes the call.
//
//   define void @entry(ptr %arguments) "kiln-kernel"="scale"           ; before
//   define void @scale.flat(float %p.x, float %p.y) "kiln-kernel"="scale" {  ; after
//     %p = alloca [8 x i8]
//     store float %p.x, ptr %p ...
//     ; the entry and the kernel's body, inlined
//
// The result takes over the kernel's debug information, so tools see the user's function.
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/ir/CacheOperators.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Leaves.h"
#include "passes/ir/Linking.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace kiln {
namespace {

Function* declareFlat(Function& entry, const core::kernel& description) {
  LLVMContext& context = entry.getContext();
  const auto leaves = core::leaves_of(description);
  const auto types =
      map_to_vector(leaves, [&](const core::leaf* leaf) { return argumentTypeOf(*leaf, context); });
  const StringRef hostName = entry.getFnAttribute(mark::kernel).getValueAsString();
  Function* flat =
      Function::Create(FunctionType::get(Type::getVoidTy(context), types, /*isVarArg=*/false),
                       GlobalValue::InternalLinkage, hostName + ".flat", entry.getParent());
  for (auto [argument, leaf] : zip_equal(flat->args(), leaves)) {
    argument.setName(leaf->name);
    if (!leaf->load_operator.empty())
      argument.addAttr(
          Attribute::get(context, cacheAttribute(Direction::Load), leaf->load_operator));
    if (!leaf->store_operator.empty())
      argument.addAttr(
          Attribute::get(context, cacheAttribute(Direction::Store), leaf->store_operator));
    if (leaf->type == core::primitive::bytes) {
      argument.addAttr(Attribute::getWithByValType(
          context, ArrayType::get(Type::getInt8Ty(context), leaf->size)));
      argument.addAttr(Attribute::getWithAlignment(context, Align(leaf->alignment)));
    }
  }
  return flat;
}

/// Rebuilds the object of `parameter` from the arguments at `next`, and moves `next` past them.
/// What it refers to on the host gets a local copy.
Value* rebuildObject(IRBuilder<>& builder, const core::parameter& parameter, Argument*& next) {
  SmallVector<AllocaInst*> objects;
  const auto addObject = [&](uint64_t size, uint64_t alignment, const Twine& name) {
    objects.push_back(
        builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), size), nullptr, name));
    objects.back()->setAlignment(Align(alignment));
  };
  const auto memberOf = [&](uint32_t object, uint64_t offset) {
    return std::pair(builder.CreateInBoundsPtrAdd(objects[object], builder.getInt64(offset)),
                     commonAlignment(objects[object]->getAlign(), offset));
  };
  addObject(parameter.size, parameter.alignment, parameter.name);
  for (const core::referent& each : parameter.referents)
    addObject(each.size, each.alignment, "");

  for (const core::leaf& leaf : parameter.leaves) {
    Argument* argument = next++;
    if (!leaf.is_stored())
      continue;
    const auto [member, alignment] = memberOf(leaf.referent, leaf.object_offset);
    if (leaf.type == core::primitive::bytes)
      builder.CreateMemCpy(member, alignment, argument, Align(leaf.alignment), leaf.size);
    else
      builder.CreateAlignedStore(argument, member, alignment);
  }
  for (const auto& [each, copy] : zip_equal(parameter.referents, drop_begin(objects))) {
    const auto [pointer, alignment] = memberOf(each.holder, each.pointer_offset);
    builder.CreateAlignedStore(copy, pointer, alignment);
  }
  return objects.front();
}

CallInst* callEntry(Function& flat, Function& entry, const core::kernel& description) {
  IRBuilder<> builder(BasicBlock::Create(flat.getContext(), "", &flat));
  Type* tableType = ArrayType::get(builder.getPtrTy(), description.parameters.size());
  Value* table = builder.CreateAlloca(tableType);
  Argument* next = flat.arg_begin();
  for (const auto& [position, parameter] : enumerate(description.parameters)) {
    Value* object = rebuildObject(builder, parameter, next);
    builder.CreateStore(object, builder.CreateConstInBoundsGEP2_64(tableType, table, 0, position));
  }
  CallInst* call = builder.CreateCall(&entry, table);
  builder.CreateRetVoid();
  return call;
}

CallBase* findCallOfBody(Function& flat) {
  for (Instruction& instruction : instructions(flat))
    if (auto* call = dyn_cast<CallBase>(&instruction))
      if (const Function* callee = call->getCalledFunction();
          callee && attributeOf(*callee, mark::outlined) == attributeOf(flat, mark::kernel))
        return call;
  return nullptr;
}

/// Inlines the body that `call` goes to, as if it had been written in the caller.
bool absorbBody(CallBase& call) {
  Function& flat = *call.getFunction();
  // Another kernel may call this one, and a subprogram has one owner.
  ValueToValueMapTy unused;
  Function* body = CloneFunction(call.getCalledFunction(), unused);
  call.setCalledFunction(body);

  AttrBuilder attributes(flat.getContext(), body->getAttributes().getFnAttrs());
  flat.addFnAttrs(attributes.removeAttribute(Attribute::Memory));

  if (DISubprogram* subprogram = body->getSubprogram()) {
    const DebugLoc prologue =
        DILocation::get(flat.getContext(), subprogram->getLine(), /*Column=*/0, subprogram);
    // Only calls must have a line. A debugger stops at the first, which should follow the stores.
    for (Instruction& instruction : instructions(flat))
      if (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction))
        instruction.setDebugLoc(prologue);
    for (const BasicBlock& block : *body)
      if (isa<ReturnInst>(block.getTerminator()))
        flat.back().getTerminator()->setDebugLoc(block.getTerminator()->getDebugLoc());
    flat.setSubprogram(subprogram);
  }
  call.setDebugLoc({}); // so that the inlined lines are not nested in a call
  InlineFunctionInfo info;
  const bool inlined = InlineFunction(call, info, /*MergeAttributes=*/false, /*CalleeAAR=*/nullptr,
                                      /*InsertLifetime=*/false)
                           .isSuccess();
  body->setSubprogram(nullptr);
  return inlined;
}

void flatten(Function& entry, ModuleAnalysisManager& analyses) {
  const core::kernel& description = descriptionOf(entry, analyses);
  Function& flat = *declareFlat(entry, description);
  moveKernelRole(entry, flat);

  InlineFunctionInfo info;
  InlineFunction(*callEntry(flat, entry, description), info, /*MergeAttributes=*/false,
                 /*CalleeAAR=*/nullptr, /*InsertLifetime=*/false);
  CallBase* call = findCallOfBody(flat);
  if (entry.hasFnAttribute(mark::convention))
    flat.addFnAttr(entry.getFnAttribute(mark::convention)); // the call's result is wanted
  else if (!call || !absorbBody(*call))
    reportError(flat, "the body of kernel '" + description.name + "' is not available");
  flat.addFnAttr(mark::outlined, flat.getFnAttribute(mark::kernel).getValueAsString());
}

} // namespace

void flattenArguments(Module& module, ModuleAnalysisManager& analyses) {
  const KeepValueNames keepNames(module.getContext());
  for (Function* entry : kernelsOf(module))
    flatten(*entry, analyses);
}

} // namespace kiln
