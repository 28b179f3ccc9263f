// Links in the functions of the toolkit's libdevice that the module calls, set for IEEE results:
// denormals kept, division and square root correctly rounded. Some go through a stand-in in
// gpu/library/ExactMath.cpp.
//
//   declare float @__nv_sinf(float)                 ; before
//   define internal float @__nv_sinf(float) {...}   ; after
#include "passes/Passes.h"
#include "passes/gpu/toolkit/Toolkit.h"
#include "passes/gpu/unsupported/Objections.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Math.h"
#include "passes/ir/Options.h"
#include "passes/ir/Target.h"
#include "passes/rewrite/Rewriting.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

Expected<std::unique_ptr<Module>> load(Module& module) {
  auto toolkit = Toolkit::find(Options::of(module).cudaPath);
  if (!toolkit)
    return toolkit.takeError();
  auto buffer = MemoryBuffer::getFile(toolkit->libdevice, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!buffer)
    return createFileError(toolkit->libdevice, buffer.getError());
  auto library = getOwningLazyBitcodeModule(std::move(*buffer), module.getContext());
  if (!library)
    return createFileError(toolkit->libdevice, library.takeError());
  return library;
}

/// libdevice asks for its settings by calling `__nvvm_reflect` with a name.
void answerQuestions(Function& reflect) {
  for (CallBase* call : callsOf(reflect)) {
    StringRef question;
    getConstantStringInfo(call->getArgOperand(0)->stripPointerCasts(), question);
    const unsigned answer = StringSwitch<unsigned>(question)
                                .Case("__CUDA_ARCH", Target::of(*call->getModule()).capability * 10)
                                .Cases({"__CUDA_PREC_SQRT", "__CUDA_PREC_DIV"}, 1)
                                .Default(0);
    call->replaceAllUsesWith(ConstantInt::get(call->getType(), answer));
    call->eraseFromParent();
  }
}

/// libdevice tests a `double` for zero by comparing its high word as a `float`, which would flush
/// once it is inlined into a function with fast maths.
Value* testHighWordAsInteger(Instruction& instruction, IRBuilder<>& builder) {
  Value* word = nullptr;
  const auto asFloat =
      m_BitCast(m_CombineAnd(m_Intrinsic<Intrinsic::nvvm_d2i_hi>(), m_Value(word)));
  return match(&instruction, m_SpecificFCmp(CmpInst::FCMP_OEQ, asFloat, m_AnyZeroFP()))
             ? builder.CreateIsNull(builder.CreateAnd(word, INT32_MAX))
             : nullptr;
}

void linkExactForms(Module& module, ModuleAnalysisManager& analyses) {
  bool isNeeded = false;
  for (const StringRef name : {"log10", "log10f", "log2", "pow"}) {
    Function* function = module.getFunction((libdevicePrefix + name).str());
    if (!function || !function->isDeclaration())
      continue;
    function->setName("kiln_exact_" + name);
    isNeeded = true;
  }
  if (isNeeded)
    linkDeviceLibrary(module, analyses);
}

} // namespace

void linkLibdevice(Module& module, ModuleAnalysisManager& analyses) {
  if (none_of(module, [](const Function& function) {
        return function.isDeclaration() && function.getName().starts_with(libdevicePrefix);
      }))
    return;

  auto library = load(module);
  if (!library) {
    reportError(module, library.takeError());
    return;
  }
  linkExactForms(module, analyses);
  linkNeeded(module, std::move(*library));
  // A user may declare a name that only looks like one of the library's.
  for (Function& function : module)
    if (function.isDeclaration() && function.getName().starts_with(libdevicePrefix))
      for (const CallBase* call : callsOf(function))
        report(*call, DS_Error, objectionToUndefined(function));
  if (Function* reflect = module.getFunction("__nvvm_reflect"))
    answerQuestions(*reflect);
  for (Function& function : module)
    replaceInstructions(function, testHighWordAsInteger);
}

} // namespace kiln
