// An x86 parse has no constraints for a GPU's registers, so `kiln::ptx` hands over its operands in
// memory. This makes the statement that it stands for, and the optimiser then dissolves the memory.
//
//   call void @__kiln_ptx(ptr @"neg.f32 %0, %1;", ..., ptr %y, ptr %x)              ; before
//
//   %1 = load float, ptr %x                                                         ; after
//   %0 = call float asm "neg.f32 $0, $1;", "=f,f"(float %1) "kiln-ptx"="none"
//   store float %0, ptr %y
#include "passes/Passes.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ptx/Effects.h"
#include "passes/ptx/Statement.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kiln {
namespace {

using Role = detail::ptx_role;
using Kind = detail::ptx_register;

struct Operand {
  detail::ptx_shape shape;
  int64_t constant;
  Value* address;

  unsigned registers() const {
    return shape.role == Role::immediate ? 0 : std::max(shape.length, 1U);
  }
};

class Importer {
public:
  explicit Importer(CallBase& call) : call(call), builder(&call) {
    const unsigned count = call.arg_size() / 3;
    const auto number = [&](unsigned position) {
      return cast<ConstantInt>(call.getArgOperand(position))->getSExtValue();
    };
    for (const unsigned position : seq(1U, count + 1)) {
      const Operand operand = {bit_cast<detail::ptx_shape>(number(position)),
                               number(position + count), call.getArgOperand(position + 2 * count)};
      if (operand.shape.role == Role::effects)
        stated.push_back(static_cast<PtxEffects>(operand.constant));
      else
        operands.push_back(operand);
    }
  }

  Error run() {
    if (stated.size() > 1)
      return createStringError("kiln::ptx takes only one of kiln::effects");
    stated.resize(1, PtxEffects::unstated);
    for (const Operand& operand : operands)
      for (const unsigned element : seq(operand.registers()))
        registers.push_back({typeOf(operand),
                             operand.shape.role == Role::out ? nullptr : load(operand, element),
                             operand.shape.role != Role::in});

    StringRef source;
    if (!getConstantStringInfo(call.getArgOperand(0), source))
      return createStringError("the text of kiln::ptx must be shorter than 64 KiB");
    Expected<PtxText> text = PtxText::parse(source, spellOperands());
    if (!text)
      return text.takeError();
    for (const auto& [number, operand] : enumerate(operands))
      if (operand.shape.role == Role::out && !text->named[number])
        return createStringError("the PTX never names its output %" + Twine(number) +
                                 "; results are numbered first, and then the arguments");
    if (Error error = text->giveOwnScope())
      return error;

    const SmallVector<Value*> results = emitStatement(
        builder, *text, registers, effectsOf(*text, stated.front()), /*isCudaSyntax=*/false);
    const auto* next = results.begin();
    for (const Operand& operand : operands)
      if (operand.shape.role != Role::in)
        for (const unsigned element : seq(operand.registers()))
          store(*next++, operand, element);
    return Error::success();
  }

private:
  Type* typeOf(const Operand& operand) {
    if (operand.shape.kind == Kind::floating)
      return operand.shape.bytes == 4 ? builder.getFloatTy() : builder.getDoubleTy();
    if (operand.shape.kind == Kind::address)
      return builder.getPtrTy();
    return builder.getIntNTy(operand.shape.kind == Kind::predicate ? 1 : 8 * operand.shape.bytes);
  }

  Value* addressOf(const Operand& operand, uint64_t element) {
    return element == 0 ? operand.address
                        : builder.CreateInBoundsPtrAdd(
                              operand.address, builder.getInt64(element * operand.shape.bytes));
  }

  static Align alignmentOf(const Operand& operand) { return Align(operand.shape.alignment); }

  Value* load(const Operand& operand, unsigned element) {
    Type* const type = typeOf(operand);
    Value* const value =
        builder.CreateAlignedLoad(type->isIntegerTy(1) ? builder.getInt8Ty() : type,
                                  addressOf(operand, element), alignmentOf(operand));
    return builder.CreateTrunc(value, type);
  }

  void store(Value* value, const Operand& operand, unsigned element) {
    if (value->getType()->isIntegerTy(1))
      value = builder.CreateZExt(value, builder.getInt8Ty());
    builder.CreateAlignedStore(value, addressOf(operand, element), alignmentOf(operand));
  }

  static std::string spellImmediate(const Operand& operand) {
    if (operand.shape.kind != Kind::floating)
      return itostr(operand.constant);
    return (operand.shape.bytes == 4 ? "0f" : "0d") +
           utohexstr(operand.constant, /*LowerCase=*/false, 2 * operand.shape.bytes);
  }

  SmallVector<std::string> spellOperands() const {
    const SmallVector<unsigned> numbers = numberRegisters(registers);
    ArrayRef<unsigned> rest = numbers;
    SmallVector<std::string> spellings;
    for (const Operand& operand : operands) {
      const std::string list = join(map_range(rest.take_front(operand.registers()),
                                              [](unsigned number) { return "$" + utostr(number); }),
                                    ", ");
      rest = rest.drop_front(operand.registers());
      spellings.push_back(operand.shape.role == Role::immediate ? spellImmediate(operand)
                          : operand.shape.length != 0           ? "{" + list + "}"
                                                                : list);
    }
    return spellings;
  }

  CallBase& call;
  IRBuilder<> builder;
  SmallVector<Operand> operands;
  SmallVector<PtxRegister> registers;
  SmallVector<PtxEffects, 1> stated;
};

/// The header's functions have no lines.
void reportAtUsersLines(Instruction& where, const std::string& message,
                        SmallPtrSetImpl<Function*>& visited) {
  const SmallVector<CallBase*> calls = callsOf(*where.getFunction());
  if (where.getDebugLoc() || calls.empty())
    report(where, DS_Error, message);
  else if (visited.insert(where.getFunction()).second)
    for (CallBase* call : calls)
      reportAtUsersLines(*call, message, visited);
}

} // namespace

void importPtx(Module& module, ModuleAnalysisManager& /*analyses*/) {
  Function* const placeholder = module.getFunction("__kiln_ptx");
  if (!placeholder)
    return;
  for (CallBase* call : callsOf(*placeholder)) {
    if (Error error = Importer(*call).run()) {
      SmallPtrSet<Function*, 4> visited;
      reportAtUsersLines(*call, toString(std::move(error)), visited);
    }
    call->eraseFromParent();
  }
  placeholder->eraseFromParent();
}

} // namespace kiln
