// Clang has taken CUDA's `asm` for x86 assembly, with the constraints that plugin/CudaAsm.cpp
// disguised. This makes the same statement of it as of a `kiln::ptx`.
//
//   %y = call float asm "$( neg.f32 $0, $1; $)", "=rx,rx,~{flags}"(float %x)        ; before
//   %y = call float asm "{ neg.f32 $0, $1; }", "=&f,f"(float %x) "kiln-ptx"="none"  ; after
#include "passes/Passes.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ptx/CudaSyntax.h"
#include "passes/ptx/Effects.h"
#include "passes/ptx/Statement.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

#include <variant>

using namespace llvm;

namespace kiln {
namespace {

/// Undoes Clang's escapes. On x86, braces and bars choose among dialects.
std::string inUsersSyntax(StringRef text) {
  std::string result;
  while (!text.empty()) {
    if (text.consume_front("${:uid}")) {
      result += "%=";
    } else if (text.size() >= 2 && text.front() == '$') {
      result += isDigit(text[1]) ? std::string{'%', text[1]}
                : text[1] == '(' ? "{"
                : text[1] == ')' ? "}"
                                 : std::string(1, text[1]);
      text = text.drop_front(2);
    } else {
      result += text.front();
      text = text.drop_front();
    }
  }
  return result;
}

class Importer {
public:
  explicit Importer(CallInst& call) : call(call), assembly(assemblyOf(call)), builder(&call) {}

  Error run() {
    for (const InlineAsm::ConstraintInfo& constraint : assembly.ParseConstraints())
      if (constraint.Type != InlineAsm::isClobber)
        if (Error error = addOperand(constraint))
          return error;
    Expected<PtxText> text =
        PtxText::parse(inUsersSyntax(assembly.getAsmString()), spellOperands());
    if (!text)
      return text.takeError();
    const PtxEffects least = assembly.getConstraintString().contains("~{memory}") ? PtxEffects::any
                             : assembly.hasSideEffects() ? PtxEffects::ordered
                                                         : PtxEffects::none;
    replaceResults(emitStatement(builder, *text, registers, std::max(effectsOf(*text), least),
                                 /*isCudaSyntax=*/true));
    return Error::success();
  }

private:
  /// The place of its register, or the literal that it stands for.
  using Operand = std::variant<unsigned, std::string>;

  Error refuse(const Twine& reason) const {
    return createStringError("operand %" + Twine(operands.size()) + " of the PTX " + reason);
  }

  Type* typeOfResult(unsigned position) const {
    return call.getType()->isStructTy() ? call.getType()->getStructElementType(position)
                                        : call.getType();
  }

  Error addOperand(const InlineAsm::ConstraintInfo& constraint) {
    const std::string code = join(constraint.Codes, "");
    if (constraint.isIndirect)
      return refuse("must be a number or a pointer, in a register");
    const bool isOutput = constraint.Type == InlineAsm::isOutput;
    Value* const input = isOutput ? nullptr : call.getArgOperand(nextArgument++);
    if (input && (code == "n" || code == "i"))
      return addImmediate(*input);
    if (unsigned tied = 0; input && to_integer(code, tied, 10)) {
      registers[tied].input = builder.CreateBitOrPointerCast(input, registers[tied].type);
      operands.emplace_back(tied);
      return Error::success();
    }

    const CudaConstraint* const row =
        find_if(cudaConstraints, [&](const CudaConstraint& each) { return each.disguise == code; });
    if (row == std::end(cudaConstraints))
      return refuse("needs one of the constraints h, r, l, q, f, d and n");
    Type* type = input ? input->getType() : typeOfResult(registers.size());
    const uint64_t bytes = call.getDataLayout().getTypeStoreSize(type);
    if (bytes != row->bytes)
      return refuse(formatv("has {0} byte{1}, but its constraint '{2}' is for {3}", bytes,
                            bytes == 1 ? "" : "s", row->letter, row->bytes));
    if (!type->isFloatTy() && !type->isDoubleTy() && !type->isPointerTy())
      type = builder.getIntNTy(8 * bytes);
    operands.emplace_back(static_cast<unsigned>(registers.size()));
    registers.push_back({type, input ? convert(input, type) : nullptr, isOutput});
    return Error::success();
  }

  /// Between types that fill the same number of bytes.
  Value* convert(Value* value, Type* type) {
    return value->getType()->isIntegerTy() && type->isIntegerTy()
               ? builder.CreateZExtOrTrunc(value, type)
               : builder.CreateBitCast(value, type);
  }

  Error addImmediate(const Value& input) {
    const auto* constant = dyn_cast<ConstantInt>(&input);
    if (!constant)
      return refuse("must be an integral constant expression");
    const APInt& value = constant->getValue();
    const bool isBool = value.getBitWidth() == 1;
    // The IR does not say whether the type has a sign.
    if (!isBool && value.getBitWidth() < 32 && value.isNegative())
      return refuse("is narrower than an int; cast it to one");
    operands.emplace_back(toString(value, 10, /*Signed=*/!isBool));
    return Error::success();
  }

  SmallVector<std::string> spellOperands() const {
    const SmallVector<unsigned> numbers = numberRegisters(registers);
    SmallVector<std::string> spellings;
    for (const Operand& operand : operands) {
      const unsigned* const place = std::get_if<unsigned>(&operand);
      spellings.push_back(place ? "$" + utostr(numbers[*place]) : std::get<std::string>(operand));
    }
    return spellings;
  }

  void replaceResults(ArrayRef<Value*> results) {
    if (results.empty())
      return;
    Value* whole = PoisonValue::get(call.getType());
    for (const unsigned position : seq<unsigned>(results.size())) {
      Value* const result = convert(results[position], typeOfResult(position));
      whole = results.size() == 1 ? result : builder.CreateInsertValue(whole, result, position);
    }
    call.replaceAllUsesWith(whole);
  }

  CallInst& call;
  const InlineAsm& assembly;
  IRBuilder<> builder;
  SmallVector<Operand> operands;
  SmallVector<PtxRegister> registers;
  unsigned nextArgument = 0;
};

void importStatement(CallBase& statement) {
  auto* call = dyn_cast<CallInst>(&statement);
  if (!call) {
    report(statement, DS_Error, "PTX cannot jump out of its statement; give a result, and test it");
    const auto& assembly = *cast<InlineAsm>(statement.getCalledOperand());
    statement.setCalledOperand(InlineAsm::get(
        assembly.getFunctionType(), "", assembly.getConstraintString(), /*hasSideEffects=*/true));
    return;
  }
  if (Error error = Importer(*call).run()) {
    report(*call, DS_Error, toString(std::move(error)));
    call->replaceAllUsesWith(PoisonValue::get(call->getType()));
  }
  call->eraseFromParent();
}

} // namespace

void importCudaAsm(Module& module, ModuleAnalysisManager& /*analyses*/) {
  if (looksLikePtx(module.getModuleInlineAsm())) {
    reportError(module, "PTX must stand in a function; link a whole module of it with kiln::link");
    module.setModuleInlineAsm("");
  }
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      if (auto* call = dyn_cast<CallBase>(&instruction);
          call && call->isInlineAsm() && !isInlinePtx(*call) &&
          looksLikePtx(inUsersSyntax(cast<InlineAsm>(call->getCalledOperand())->getAsmString())))
        importStatement(*call);
}

} // namespace kiln
