// C++ deduces from one type for each argument, and all must agree. From Python an array may be a
// view or a pointer, with or without `const`, and a number is converted at the launch. So here each
// argument takes the first of its types that fits, and only some arguments have to fit at all.
#include "plugin/DeduceRequest.h"

#include "plugin/Attributes.h"

#include "clang/Sema/EnterExpressionEvaluationContext.h"
#include "clang/Sema/Template.h"
#include "clang/Sema/TemplateDeduction.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace clang;

namespace kiln {
namespace {

DeducedTemplateArgument fixedArgument(ASTContext& context, Expr& given) {
  if (given.getType()->isNullPtrType())
    return {};
  if (const ArrayRef<TemplateArgument> types = typesIn(given); !types.empty())
    return types.front();
  // Clang converts an array's bound to the parameter's type, and no other deduced value.
  constexpr bool converts = true;
  if (given.getType()->isIntegralOrEnumerationType())
    return {TemplateArgument(context, given.EvaluateKnownConstInt(context),
                             given.getType().getUnqualifiedType()),
            converts};
  return {TemplateArgument(&given, /*IsCanonical=*/false), converts};
}

class Deduction {
public:
  Deduction(Sema& sema, FunctionTemplateDecl& pattern, ArrayRef<Expr*> fixed)
      : sema(sema), pattern(pattern), info(pattern.getLocation()), trap(sema, info),
        unevaluated(sema, Sema::ExpressionEvaluationContext::Unevaluated), scope(sema) {
    for (Expr* given : fixed) {
      deduced.push_back(fixedArgument(sema.Context, *given));
      isOpen.push_back(deduced.back().isNull());
    }
  }

  /// False if none of `types` fits, and the launch could not make up for it.
  bool add(const ParmVarDecl& parameter, ArrayRef<TemplateArgument> types) {
    const TemplateArgument wanted(deducedTypeOf(parameter));
    if (!parameter.isParameterPack() && !dependsOnOpen(wanted))
      return true;
    for (const TemplateArgument& type : types) {
      Deduced trial = deduced;
      if (!deduce(wanted, type, trial))
        continue;
      if (parameter.isParameterPack())
        packed.push_back(type);
      else
        deduced = std::move(trial);
      return true;
    }
    return false;
  }

  llvm::Expected<FunctionDecl*> finish() {
    if (!packed.empty()) {
      const ParmVarDecl& last = *pattern.getTemplatedDecl()->parameters().back();
      const QualType pack = sema.Context.getPackExpansionType(deducedTypeOf(last), std::nullopt);
      if (!deduce(TemplateArgument(pack), packed, deduced))
        return llvm::createStringError("the arguments for '" + last.getName() + "' do not agree");
    }
    FunctionDecl* specialization = nullptr;
    switch (sema.FinishTemplateArgumentDeduction(
        &pattern, deduced, /*NumExplicitlySpecified=*/0, specialization, info,
        /*OriginalCallArgs=*/nullptr, /*PartialOverloading=*/false, /*PartialOrdering=*/false,
        /*ForOverloadSetAddressResolution=*/false)) {
    case TemplateDeductionResult::Success:
      return specialization;
    case TemplateDeductionResult::Incomplete: {
      const std::string name = getAsNamedDecl(info.Param)->getNameAsString();
      return llvm::createStringError("no argument decides '" + name + "'; fix it with specialize(" +
                                     name + "=...)");
    }
    case TemplateDeductionResult::ConstraintsNotSatisfied:
      return llvm::createStringError("its constraints do not hold");
    default:
      return llvm::createStringError(substitutionFailure());
    }
  }

private:
  using Deduced = SmallVector<DeducedTemplateArgument, 4>;

  bool deduce(const TemplateArgument& wanted, ArrayRef<TemplateArgument> given, Deduced& into) {
    return sema.DeduceTemplateArguments(pattern.getTemplateParameters(), wanted, given, info, into,
                                        /*NumberOfArgumentsMustMatch=*/true) ==
           TemplateDeductionResult::Success;
  }

  bool dependsOnOpen(const TemplateArgument& type) {
    llvm::SmallBitVector used(isOpen.size());
    sema.MarkUsedTemplateParameters(type, pattern.getTemplateParameters()->getDepth(), used);
    return used.anyCommon(isOpen);
  }

  std::string substitutionFailure() {
    if (!info.hasSFINAEDiagnostic())
      return "its template arguments cannot be substituted";
    SmallString<128> text;
    info.peekSFINAEDiagnostic().second.EmitToString(sema.Diags, text);
    return text.str().str();
  }

  Sema& sema;
  FunctionTemplateDecl& pattern;
  sema::TemplateDeductionInfo info;
  Sema::SFINAETrap trap;
  EnterExpressionEvaluationContext unevaluated;
  LocalInstantiationScope scope;
  Deduced deduced;
  llvm::SmallBitVector isOpen;
  SmallVector<TemplateArgument> packed;
};

} // namespace

QualType deducedTypeOf(const ParmVarDecl& parameter) {
  return parameter.getType().getNonPackExpansionType().getNonReferenceType().getUnqualifiedType();
}

llvm::Expected<FunctionDecl*> deduceRequest(Sema& sema, FunctionTemplateDecl& pattern,
                                            ArrayRef<Expr*> request) {
  const ArrayRef<ParmVarDecl*> parameters = pattern.getTemplatedDecl()->parameters();
  const size_t fixedCount = pattern.getTemplateParameters()->size();
  const auto changed = [] { return llvm::createStringError("it has changed since it was listed"); };
  if (request.size() < fixedCount || (request.size() - fixedCount) % 3 != 0)
    return changed();

  Deduction deduction(sema, pattern, request.take_front(fixedCount));
  for (ArrayRef rest = request.drop_front(fixedCount); !rest.empty(); rest = rest.drop_front(3)) {
    const uint64_t position = rest[0]->EvaluateKnownConstInt(sema.Context).getZExtValue();
    const bool mustFit = rest[1]->EvaluateKnownConstInt(sema.Context).getBoolValue();
    if (position >= parameters.size())
      return changed();
    const ParmVarDecl& parameter = *parameters[position];
    if (!deduction.add(parameter, typesIn(*rest[2])) && mustFit)
      return llvm::createStringError("argument " + Twine(position + 1) + " does not fit '" +
                                     parameter.getType().getAsString(sema.getPrintingPolicy()) +
                                     "'");
  }
  return deduction.finish();
}

} // namespace kiln
