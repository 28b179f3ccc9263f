// A lambda that captures `this`, or anything by reference, points into the host's memory. This
// finds the parts that the kernel reads there, and makes them further leaves of its parameter. The
// launch follows the pointers to fetch them, and `kiln-flatten-arguments` puts them into a local
// copy.
//
//   [this](index_t i) { position(i) += dt; }     leaves before: this
//                                                 leaves after: this, dt, position.data, …
//
// The kernel's code stays as it is. The search runs on a scratch copy, into which every function is
// inlined that gets such a pointer.
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/analysis/Reachability.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Kernels.h"
#include "passes/references/Flow.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace kiln {
namespace {

/// Past this size, calls are explored one by one.
constexpr unsigned maxScratchInstructions = 200'000;
/// Of one function, with different places. Recursion may move a pointer on at each level.
constexpr size_t maxExplorations = 64;

/// Calls the entry with arguments of unknown contents. Its first parameter stands for those, and
/// the others for the references.
Function* makeScratch(Function& entry, const core::kernel& description,
                      ArrayRef<HostReference> roots) {
  IRBuilder<> builder(entry.getContext());
  Function* const scratch = Function::Create(
      FunctionType::get(builder.getVoidTy(),
                        SmallVector<Type*>(1 + roots.size(), builder.getPtrTy()), false),
      GlobalValue::InternalLinkage, "", entry.getParent());
  builder.SetInsertPoint(BasicBlock::Create(entry.getContext(), "", scratch));
  Value* const table =
      builder.CreateAlloca(ArrayType::get(builder.getPtrTy(), description.parameters.size()));
  SmallVector<Value*> objects;
  for (const auto& [position, parameter] : enumerate(description.parameters)) {
    objects.push_back(builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), parameter.size)));
    builder.CreateMemCpy(objects.back(), {}, scratch->getArg(0), {}, parameter.size);
    builder.CreateStore(objects.back(),
                        builder.CreateConstGEP1_64(builder.getPtrTy(), table, position));
  }
  for (const auto& [root, pointer] : zip_equal(roots, drop_begin(scratch->args())))
    builder.CreateStore(
        &pointer, builder.CreatePtrAdd(objects[root.parameter], builder.getInt64(root.offset)));
  builder.CreateCall(&entry, table);
  builder.CreateRetVoid();
  // So that errors name the kernel.
  scratch->addFnAttr(entry.getFnAttribute(mark::kernel));
  setDescription(*scratch, description);
  return scratch;
}

class Scout {
public:
  Scout(Module& module, Reads& reads, ModuleAnalysisManager& analyses)
      : module(module), reads(reads),
        results(analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager()) {}

  void explore(Function& scratch, ArrayRef<Places> arguments) {
    while (inlineCalls(scratch, arguments)) {
    }
    const Flow flow(scratch, arguments, reads);
    flow.conclude();
    for (CallBase* call : flow.calls())
      exploreCall(*call, flow);
    results.clear(scratch, "");
  }

private:
  bool isRecursive(Function& function) {
    const auto [known, isNew] = recursive.try_emplace(&function);
    if (!isNew)
      return known->second;
    SetVector<Function*> callees;
    for (size_t next = 0; next <= callees.size(); ++next)
      for (Instruction& each : instructions(next == 0 ? &function : callees[next - 1]))
        if (auto* call = dyn_cast<CallBase>(&each); call && call->getCalledFunction())
          callees.insert(call->getCalledFunction());
    return known->second = callees.contains(&function);
  }

  bool inlineCalls(Function& scratch, ArrayRef<Places> arguments) {
    // Not through a pass manager, which might skip them.
    results.clear(scratch, "");
    results.invalidate(scratch, SROAPass(SROAOptions::PreserveCFG).run(scratch, results));
    InstSimplifyPass().run(scratch, results);
    if (scratch.getInstructionCount() > maxScratchInstructions)
      return false;
    bool hasInlined = false;
    for (CallBase* call : Flow(scratch, arguments, reads).calls())
      if (Function* callee = call->getCalledFunction();
          callee && !callee->isDeclaration() && !isRecursive(*callee)) {
        InlineFunctionInfo info;
        hasInlined |= InlineFunction(*call, info, /*MergeAttributes=*/false, /*CalleeAAR=*/nullptr,
                                     /*InsertLifetime=*/false)
                          .isSuccess();
      }
    return hasInlined;
  }

  SmallVector<Function*> targetsOf(CallBase& call) {
    if (!call.isIndirectCall())
      return {call.getCalledFunction()};
    return filter_to_vector(outlinedFunctions(module), [&](Function* each) {
      return each->getFunctionType() == call.getFunctionType() && each->hasAddressTaken() &&
             !each->isDeclaration();
    });
  }

  /// False if the callee has been explored too often.
  bool exploreCallee(Function& callee, const SmallVector<Places>& arguments) {
    SmallVector<SmallVector<Places>>& earlier = explored[&callee];
    if (is_contained(earlier, arguments))
      return true;
    if (earlier.size() == maxExplorations)
      return false;
    earlier.push_back(arguments);
    ValueToValueMapTy unused;
    Function* const scratch = CloneFunction(&callee, unused);
    scratch->removeFnAttr(mark::outlined);
    explore(*scratch, arguments);
    scratch->eraseFromParent();
    return true;
  }

  void exploreCall(CallBase& call, const Flow& flow) {
    const auto arguments =
        map_to_vector(call.args(), [&](const Value* each) { return flow.placesOf(each); });
    SmallVector<Place> given;
    for (const Places& each : arguments)
      append_range(given, each);
    const bool givesVariable = any_of(given, [](const Place& each) { return each.variable; });
    for (Function* callee : targetsOf(call)) {
      if (callee && callee->isDeclaration() && isUndefined(*callee))
        continue;
      if (callee && !givesVariable && callee->isDeclaration() && callee->onlyReadsMemory() &&
          !callee->getReturnType()->isPointerTy()) {
        for (const Place& place : given)
          reads.read({place.object, nullptr, place.offset, true, true, place.isOutside}, 0, call);
      } else if (!callee || givesVariable || callee->isDeclaration() || callee->isVarArg() ||
                 !exploreCallee(*callee, arguments)) {
        for (const Place& place : given)
          flow.refuseEscape(place, call);
      }
    }
  }

  /// Whether a later pass will report a call of it, in better words.
  bool isUndefined(Function& declaration) const {
    LibFunc known{};
    const TargetLibraryInfoImpl library(module.getTargetTriple());
    return !declaration.isIntrinsic() && !isImport(declaration) &&
           !declaration.getName().contains("kiln") &&
           !TargetLibraryInfo(library).getLibFunc(declaration.getName(), known);
  }

  Module& module;
  Reads& reads;
  FunctionAnalysisManager& results;
  DenseMap<Function*, bool> recursive;
  DenseMap<Function*, SmallVector<SmallVector<Places>>> explored;
};

void addLeaves(Reads& reads, core::kernel& description) {
  DenseMap<const HostObject*, uint32_t> numbers;
  for (const HostObject& object : reads.objects()) {
    if (!object.type)
      continue;
    core::parameter& parameter = description.parameters[object.parameter];
    parameter.referents.push_back({numbers.lookup(object.holder), object.pointerOffset,
                                   object.type->size, object.type->alignment});
    numbers[&object] = parameter.referents.size();
    for (const HostPart* part : object.read) {
      for (core::leaf leaf : part->leaves) {
        leaf.name = nameOf(object, *part) + leaf.name;
        leaf.object_offset += part->offset;
        leaf.referent = numbers[&object];
        parameter.leaves.push_back(std::move(leaf));
      }
    }
  }
  core::lay_out_parameter_block(description);
}

/// At a read of the object that takes the most.
void refuseSize(const Function& scratch, Reads& reads, const core::kernel& description) {
  const auto bytesOf = [](const HostObject& object) {
    return sum_of(map_range(object.read, [](const HostPart* part) { return part->size; }));
  };
  const HostObject& largest = *max_element(
      reads.objects(), [&](const auto& a, const auto& b) { return bytesOf(a) < bytesOf(b); });
  report(largest.firstRead ? *cast<Instruction>(largest.firstRead) : scratch.front().back(),
         DS_Error,
         "what '" + description.name + "' reads of the host's objects takes " +
             Twine(description.block_bytes) + " bytes, but the limit is " +
             Twine(core::max_parameter_block_bytes) + "; keep large data in a kiln::device_array");
}

void gather(Function& entry, const HostReferences& references, ModuleAnalysisManager& analyses) {
  core::kernel description = descriptionOf(entry, analyses);
  Reads reads(references);
  SmallVector<Places> arguments(1);
  for (HostObject& root : reads.objects())
    arguments.push_back({{&root}});
  Function* const scratch = makeScratch(entry, description, references.roots);
  Scout(*entry.getParent(), reads, analyses).explore(*scratch, arguments);

  addLeaves(reads, description);
  if (description.block_bytes > core::max_parameter_block_bytes)
    refuseSize(*scratch, reads, description);
  else
    setDescription(entry, description);
  scratch->eraseFromParent();
}

} // namespace

void gatherReferences(Module& module, ModuleAnalysisManager& analyses) {
  for (Function* entry : kernelsOf(module))
    if (const std::optional<StringRef> text = attributeOf(*entry, mark::references))
      gather(*entry, HostReferences::read(*text), analyses);
}

} // namespace kiln
