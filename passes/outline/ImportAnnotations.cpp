// Clang hands the plugin's annotations over in one table, which also keeps their subjects alive.
// This moves each to where the other passes look for it, and leaves other annotations alone.
//
//   @llvm.global.annotations = [{@entry, "kiln.entry", {@axpy}}, {@tile, "kiln.shared"}]  ; before
//   define void @entry(ptr) "kiln-kernel"="axpy" !kiln.description !0                     ; after
//   @tile = global [256 x float] zeroinitializer "kiln-shared"
#include "passes/Passes.h"
#include "passes/analysis/Reachability.h"
#include "passes/ir/Annotations.h"
#include "passes/ir/Kernels.h"
#include "passes/ir/Linking.h"
#include "passes/ir/Options.h"
#include "passes/ir/Variables.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace kiln {
namespace {

/// Clang's rows are {subject, text, file, line, arguments}.
enum AnnotationField : std::uint8_t { Subject = 0, Text = 1, Arguments = 4 };

Constant* firstArgument(const Constant& row) {
  return cast<GlobalVariable>(row.getOperand(Arguments))->getInitializer()->getAggregateElement(0U);
}

std::string defaultArgumentKey(const Constant& row) {
  const Constant* arguments = cast<GlobalVariable>(row.getOperand(Arguments))->getInitializer();
  const uint64_t position = cast<ConstantInt>(arguments->getAggregateElement(1))->getZExtValue();
  return (Twine(position) + " " + firstArgument(row)->getName()).str();
}

void import(Module& module, const Constant& row, StringRef text) {
  Value* subject = row.getOperand(Subject);
  if (text == annotation::entry)
    cast<Function>(subject)->addFnAttr(mark::kernel, firstArgument(row)->getName());
  else if (text == annotation::defaultArgument)
    cast<Function>(subject)->addFnAttr(mark::defaultArgument, defaultArgumentKey(row));
  else if (text.consume_front(annotation::description))
    setDescription(*cast<Function>(subject), text);
  else if (text.consume_front(annotation::references))
    cast<Function>(subject)->addFnAttr(mark::references, text);
  else if (text.consume_front(annotation::qualifiedName))
    cast<Function>(subject)->addFnAttr(mark::qualifiedName, text);
  else if (text.consume_front(annotation::option))
    Options::record(module, text);
  else if (text == annotation::cooperative)
    cast<Function>(subject)->addFnAttr(mark::cooperative);
  else if (text.consume_front(annotation::immutable))
    markImmutable(module, text);
  else if (text == annotation::fastMath)
    cast<Function>(subject)->addFnAttr(mark::fastMath);
  else if (text == annotation::gpuOnly)
    cast<Function>(subject)->addFnAttr(mark::gpuOnly);
  else if (text == annotation::cpuOnly)
    cast<Function>(subject)->addFnAttr(mark::cpuOnly);
  else if (text == annotation::maxRegisters)
    cast<Function>(subject)->addFnAttr(
        mark::maxRegisters, utostr(cast<ConstantInt>(firstArgument(row))->getLimitedValue()));
  else if (text == annotation::device && isa<GlobalVariable>(subject))
    cast<GlobalVariable>(subject)->addAttribute(mark::deviceVariable);
  else if (text == annotation::device)
    cast<Function>(subject)->addFnAttr(mark::deviceFunction);
  else if (text == annotation::hostConvention)
    cast<Function>(subject)->addFnAttr(mark::hostConvention);
  else if (text.consume_front(annotation::convention))
    cast<Function>(subject)->addFnAttr(mark::convention, text);
  else if (text == annotation::constant)
    cast<GlobalVariable>(subject)->addAttribute(mark::constantVariable);
  else if (text == annotation::shared)
    cast<GlobalVariable>(subject)->addAttribute(mark::shared);
}

void replaceTable(GlobalVariable& table, ArrayRef<Constant*> rows) {
  GlobalSet mentioned;
  collectGlobals(*table.getInitializer(), mentioned);
  if (rows.empty())
    table.eraseFromParent();
  else
    table.replaceInitializer(
        ConstantArray::get(ArrayType::get(rows.front()->getType(), rows.size()), rows));

  for (GlobalValue* value : mentioned) {
    value->removeDeadConstantUsers();
    if (value->getSection() == "llvm.metadata" && value->use_empty())
      value->eraseFromParent();
  }
}

/// Leaves a mark that any optimiser or code generator drops by itself.
void markEnd(CallBase& annotation) {
  LLVMContext& context = annotation.getContext();
  IRBuilder<>(&annotation)
      .CreateIntrinsic(Intrinsic::donothing, {})
      ->setMetadata(
          mark::end,
          MDNode::get(context, MDString::get(context, annotation.getFunction()->getName())));
}

/// Those on parameters and members are for the plugin alone, and would keep objects in memory.
void eraseLocalAnnotations(Function& intrinsic) {
  for (CallBase* call : callsOf(intrinsic)) {
    if (StringRef text; getConstantStringInfo(call->getArgOperand(Text), text) &&
                        text.starts_with(annotation::prefix)) {
      if (text == annotation::end)
        markEnd(*call);
      if (!call->use_empty())
        call->replaceAllUsesWith(call->getArgOperand(Subject));
      call->eraseFromParent();
    }
  }
}

} // namespace

void importAnnotations(Module& module, ModuleAnalysisManager& /*analyses*/) {
  for (Function& function : module)
    if (is_contained({Intrinsic::var_annotation, Intrinsic::ptr_annotation},
                     function.getIntrinsicID()))
      eraseLocalAnnotations(function);

  GlobalVariable* table = module.getNamedGlobal("llvm.global.annotations");
  if (!table)
    return;

  SmallVector<Constant*> foreign;
  for (Value* operand : table->getInitializer()->operand_values()) {
    auto* row = cast<Constant>(operand);
    StringRef text;
    if (getConstantStringInfo(row->getOperand(Text), text) && text.starts_with(annotation::prefix))
      import(module, *row, text);
    else
      foreign.push_back(row);
  }
  if (foreign.size() == table->getInitializer()->getNumOperands())
    return;
  replaceTable(*table, foreign);

  // The plugin marks an entry `used` only to have Clang emit it.
  removeFromUsedLists(module, [](Constant* value) {
    const auto* function = dyn_cast<Function>(value);
    return function && isKernel(*function);
  });
}

} // namespace kiln
