#include "passes/gpu/variants/Variant.h"

#include "core/manifest/views.hpp"
#include "passes/analysis/Descriptions.h"
#include "passes/ir/Kernels.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace kiln {
namespace {

void addFact(core::variant& description, const core::fact& fact) {
  if (!is_contained(description.facts, fact))
    description.facts.push_back(fact);
}

/// Profilers match a kernel by its name without the parameters. So the variant's own name becomes a
/// further parameter: `scale(float*)$merged_4` is `scale(float*, kiln::merged_4)`.
std::string symbolFor(StringRef general, StringRef variant, bool hasParameters) {
  const auto counted = [](StringRef name) { return utostr(name.size()) + name.str(); };
  const std::string start = !general.starts_with("_Z") ? "_Z" + counted(general)
                                                       : general.drop_back(!hasParameters).str();
  return start + "N4kiln" + counted(variant) + "E";
}

/// All that a launch must do in the same way for one symbol. Code that asks for its target may
/// differ in any of this between architectures.
auto launchOf(const core::variant& variant) {
  core::hidden_argument_list arguments = variant.hidden_arguments;
  llvm::erase(arguments,
              core::hidden_argument::failure_report); // it comes last, and may be ignored
  return std::tuple(arguments, variant.divisors, variant.merged_threads, variant.merged_rows,
                    variant.interleaves, variant.keeps_blocks, variant.any_block,
                    variant.swaps_axes, variant.packed_blocks);
}

void giveFinalName(Variant& variant, const core::kernel& owner) {
  core::variant& built = variant.description;
  const auto [general, own] = variant.code->getName().rsplit('$');
  const auto isTaken = [&] {
    return variant.code->getParent()->getNamedValue(built.symbol) ||
           any_of(owner.variants, [&](const core::variant& each) {
             return each.symbol == built.symbol && launchOf(each) != launchOf(built);
           });
  };
  std::string name = own.str();
  do {
    built.symbol = symbolFor(general, name, !owner.parameters.empty());
    name += '_';
  } while (isTaken());
  variant.code->setName(built.symbol);
}

} // namespace

void Variant::require(const core::fact& fact) { addFact(description, fact); }

bool Variant::requiresMultiple(const Argument& argument, unsigned bits) const {
  return any_of(description.facts, [&](const core::fact& fact) {
    return fact.kind == core::predicate::multiple &&
           fact.sole(core::quantity::leaf) == argument.getArgNo() &&
           fact.operand % (1 << bits) == 0;
  });
}

Argument& Variant::hidden(core::hidden_argument kind) const {
  const core::hidden_argument_list& list = description.hidden_arguments;
  return *(code->arg_end() - (list.end() - find(list, kind)));
}

Variant copyAsVariant(Function& kernel, VariantKind kind,
                      const core::hidden_argument_list& hidden) {
  SmallVector<Type*> parameters(kernel.getFunctionType()->params());
  for (const core::hidden_argument each : hidden)
    parameters.push_back(Type::getIntNTy(kernel.getContext(), 8 * core::size_of(each)));
  const KeepValueNames keepNames(kernel.getContext());
  Function* copy =
      Function::Create(FunctionType::get(kernel.getReturnType(), parameters, /*isVarArg=*/false),
                       kernel.getLinkage(), kernel.getName() + "$" + kind.name, kernel.getParent());
  ValueToValueMapTy copies;
  for (auto [from, to] : zip_first(kernel.args(), copy->args())) {
    to.setName(from.getName());
    copies[&from] = &to;
  }
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(copy, &kernel, copies, CloneFunctionChangeType::LocalChangesOnly, returns);
  copy->addFnAttr(mark::variant);
  // A launch passes real bits. Otherwise a `freeze` would hide what facts say of a size.
  for (Argument& number : copy->args())
    if (number.getType()->isIntegerTy())
      number.addAttr(Attribute::NoUndef);
  return {copy, {.name = kind.name.str(), .rank = kind.rank, .hidden_arguments = hidden}};
}

Variant copyAsVariant(const Variant& original, VariantKind kind,
                      const core::hidden_argument_list& hidden) {
  Variant copy = copyAsVariant(*original.code, kind, hidden);
  copy.code->setName(original.code->getName().rsplit('$').first + "$" + kind.name);
  copy.description.facts = original.description.facts;
  return copy;
}

bool onlySizesGrid(Function& general, ModuleAnalysisManager& analyses) {
  if (!attributeOf(general, mark::kernel))
    return false;
  const core::kernel& description = descriptionOf(general, analyses);
  return description.cooperative && !description.general_only &&
         !core::views_of(description).empty();
}

void allowRegisters(Function& kernel, uint64_t registers) {
  kernel.addFnAttr(
      "nvvm.maxnreg",
      utostr(std::min(registers, kernel.getFnAttributeAsParsedInteger("nvvm.maxnreg", registers))));
}

bool isVariant(const Function& kernel) { return kernel.hasFnAttribute(mark::variant); }

std::optional<Variant> variantOf(Function& kernel, ModuleAnalysisManager& analyses) {
  if (!isVariant(kernel))
    return std::nullopt;
  return Variant{&kernel, descriptionOf(kernel, analyses).variants.front()};
}

void store(const Variant& variant, ModuleAnalysisManager& analyses) {
  core::kernel description = descriptionOf(*variant.code, analyses);
  description.variants = {variant.description};
  description.variants.front().symbol = variant.code->getName();
  setDescription(*variant.code, description);
}

void recordVariant(Variant variant, core::kernel& description) {
  core::variant& built = variant.description;
  giveFinalName(variant, description);
  // A launch does not know which architecture's code it has, so it checks the facts of all.
  const auto known = find_if(
      description.variants, [&](const core::variant& each) { return each.symbol == built.symbol; });
  if (known == description.variants.end())
    return description.variants.push_back(built);
  for (const core::fact& fact : built.facts)
    addFact(*known, fact);
  if (built.hidden_arguments.size() > known->hidden_arguments.size())
    known->hidden_arguments = built.hidden_arguments;
  known->needs_waves |= built.needs_waves;
  known->narrow_warps |= built.narrow_warps;
  known->on_trial |= built.on_trial;
}

} // namespace kiln
