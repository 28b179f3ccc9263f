#include "passes/ptx/Statement.h"

#include "passes/ir/Marks.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace kiln {
namespace {

std::string constraintFor(const Type& type) {
  if (type.isFloatingPointTy())
    return type.isFloatTy() ? "f" : "d";
  const unsigned bits = type.isPointerTy() ? 64 : type.getIntegerBitWidth();
  return bits == 1 ? "b" : bits == 16 ? "h" : bits == 32 ? "r" : bits == 64 ? "l" : "q";
}

} // namespace

SmallVector<unsigned> numberRegisters(ArrayRef<PtxRegister> registers) {
  unsigned output = 0;
  unsigned input = count_if(registers, std::mem_fn(&PtxRegister::isWritten));
  SmallVector<unsigned> numbers;
  for (const PtxRegister& each : registers)
    numbers.push_back(each.isWritten ? output++ : input++);
  return numbers;
}

SmallVector<Value*> emitStatement(IRBuilderBase& builder, const PtxText& text,
                                  ArrayRef<PtxRegister> registers, PtxEffects effects,
                                  bool isCudaSyntax) {
  SmallVector<Type*> results;
  SmallVector<Value*> arguments;
  SmallVector<Value*> tiedArguments;
  SmallVector<std::string> outputs;
  SmallVector<std::string> inputs;
  SmallVector<std::string> ties;
  for (const PtxRegister& each : registers) {
    if (!each.isWritten) {
      inputs.push_back(constraintFor(*each.type));
      arguments.push_back(each.input);
      continue;
    }
    if (each.input) {
      ties.push_back(utostr(outputs.size()));
      tiedArguments.push_back(each.input);
    }
    // A later instruction may still read an input, so no output may share its register.
    outputs.push_back((text.lines.size() > 1 ? "=&" : "=") + constraintFor(*each.type));
    results.push_back(each.type);
  }
  append_range(arguments, tiedArguments);
  std::string constraints = join(concat<std::string>(outputs, inputs, ties), ",");
  if (effects == PtxEffects::any)
    constraints += constraints.empty() ? "~{memory}" : ",~{memory}";

  const bool isOrdered = effects >= PtxEffects::ordered;
  if (isOrdered)
    callExternal(builder, ptxNotice, builder.getVoidTy(), {})->setDoesNotThrow();
  Type* const result = results.empty()       ? builder.getVoidTy()
                       : results.size() == 1 ? results.front()
                                             : StructType::get(builder.getContext(), results);
  const SmallVector<Type*> types(map_range(arguments, std::mem_fn(&Value::getType)));
  CallInst* const call =
      builder.CreateCall(InlineAsm::get(FunctionType::get(result, types, /*isVarArg=*/false),
                                        text.joined(), constraints, isOrdered),
                         arguments);
  markAsPtx(*call, effects);
  if (isCudaSyntax)
    call->addFnAttr(Attribute::get(call->getContext(), mark::cudaAsm));

  SmallVector<Value*> values;
  for (const unsigned position : seq<unsigned>(results.size()))
    values.push_back(results.size() == 1 ? call : builder.CreateExtractValue(call, position));
  return values;
}

Value* holdInPlace(IRBuilderBase& builder, Value* value) {
  Type* const type = value->getType();
  if (!type->isFloatTy() && !type->isDoubleTy() && !type->isIntegerTy(16) &&
      !type->isIntegerTy(32) && !type->isIntegerTy(64))
    return value;
  CallInst* const call = builder.CreateCall(
      InlineAsm::get(FunctionType::get(type, type, /*isVarArg=*/false), PtxText().joined(),
                     "=" + constraintFor(*type) + ",0", /*hasSideEffects=*/true),
      value);
  markAsPtx(*call, PtxEffects::ordered);
  return call;
}

} // namespace kiln
