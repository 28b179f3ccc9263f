// Lays out a kernel's shared memory for tiles, and tells the launch how much that is. Each call
// that makes a shared tile gets a place of its own, so the functions that lead to one are inlined
// first. Pipelines take turns with the rest, however much the launch could spare.
//
//   %q = call ptr @__kiln_tile_memory(i32 8192)                ; before
//   %p = call ptr @__kiln_begin_pipeline(i32 16384, i32 4)
//
//   %q = call ptr @__kiln_tile_start()                         ; after
//   %p = getelementptr i8, ptr @__kiln_tile_start(), i32 8192
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/analysis/Reachability.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Options.h"
#include "passes/tiles/Tiles.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace kiln {
namespace {

/// The most that a block has on any GPU, less what aligning and a pipeline's barriers take.
constexpr uint64_t maxBytes = uint64_t{225} * 1024;

constexpr StringLiteral placedPrimitives[] = {tiles::memory, tiles::beginPipeline,
                                              tiles::endPipeline, tiles::room, tiles::tensorMap};

/// Callees first. A recursive or variadic call stays.
void inlineInto(Function& caller, const GlobalSet& wanted, DenseMap<Function*, bool>& isDone) {
  if (!isDone.try_emplace(&caller, false).second)
    return;
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(caller))
    if (auto* call = dyn_cast<CallBase>(&instruction))
      if (Function* callee = call->getCalledFunction();
          callee && !callee->isDeclaration() && !callee->isVarArg() && wanted.contains(callee))
        calls.push_back(call);
  for (CallBase* call : calls) {
    inlineInto(*call->getCalledFunction(), wanted, isDone);
    if (InlineFunctionInfo info; isDone[call->getCalledFunction()])
      InlineFunction(*call, info, /*MergeAttributes=*/true, /*CalleeAAR=*/nullptr,
                     /*InsertLifetime=*/false);
  }
  isDone[&caller] = true;
}

bool isSeenOnlyBySanitizer(const Constant& address) {
  address.removeDeadConstantUsers();
  return !address.use_empty() && all_of(address.users(), [](const User* user) {
    if (const auto* instruction = dyn_cast<Instruction>(user))
      return instruction->hasMetadata(LLVMContext::MD_nosanitize);
    return isa<ConstantExpr>(user) && isSeenOnlyBySanitizer(*cast<Constant>(user));
  });
}

/// Under `-fsanitize=function` a kernel still mentions its own body, which it never calls.
bool emptyUncalledBodies(Module& module) {
  bool changed = false;
  for (Function* function : outlinedFunctions(module))
    if (!function->isDeclaration() && !isRoot(*function) && isSeenOnlyBySanitizer(*function)) {
      changeToUnreachable(&function->front().front());
      removeUnreachableBlocks(*function);
      changed = true;
    }
  return changed;
}

/// Clang destroys a temporary of `?:`, `&&` or `||` only if such a flag says that it was made. The
/// user's own `bool`s are bytes.
bool isCleanupFlag(const Value* address) {
  const auto* variable = dyn_cast<AllocaInst>(address);
  return variable && variable->getAllocatedType()->isIntegerTy(1);
}

/// The first pipeline that begins, after `first` has, while that has not ended.
const CallBase* findNestedPipeline(const CallBase& first) {
  using Flags = SmallPtrSet<const Value*, 4>;
  DenseMap<const Instruction*, Flags> raisedAt; // on every way from `first`
  SmallVector<const Instruction*> starts = {first.getNextNode()};
  while (!starts.empty()) {
    Flags raised = raisedAt[starts.back()];
    const auto goOn = [&](const BasicBlock* next) {
      const auto [known, isNew] = raisedAt.try_emplace(&next->front(), raised);
      if (isNew || known->second.remove_if([&](const Value* flag) { return !raised.count(flag); }))
        starts.push_back(&next->front());
    };
    for (const Instruction* at = starts.pop_back_val(); at; at = at->getNextNode()) {
      const auto* call = dyn_cast<CallBase>(at);
      const StringRef callee = call ? call->getCalledOperand()->getName() : "";
      if (callee == tiles::beginPipeline)
        return call;
      if (callee == tiles::endPipeline)
        break;
      if (const auto* store = dyn_cast<StoreInst>(at);
          store && isCleanupFlag(store->getPointerOperand())) {
        if (store->getValueOperand() == ConstantInt::getTrue(at->getContext()))
          raised.insert(store->getPointerOperand());
        else
          raised.erase(store->getPointerOperand());
      }
      const auto* branch = dyn_cast<BranchInst>(at);
      const auto* test =
          branch && branch->isConditional() ? dyn_cast<LoadInst>(branch->getCondition()) : nullptr;
      if (test && raised.contains(test->getPointerOperand()))
        goOn(branch->getSuccessor(0));
      else if (at->isTerminator())
        for_each(successors(at), goOn);
    }
  }
  return nullptr;
}

/// Before its variables are promoted, only the loops that Clang makes for arrays carry a pointer.
void refuseArraysOfTiles(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  const auto isPointer = [](const PHINode& phi) { return phi.getType()->isPointerTy(); };
  for (const CallBase* call : tiles::callsIn(kernel, tiles::memory))
    for (const Loop* loop = loops.getLoopFor(call->getParent()); loop; loop = loop->getParentLoop())
      if (any_of(loop->getHeader()->phis(), isPointer))
        return report(*call, DS_Error,
                      "all elements of an array would get this one shared tile; give each an "
                      "initialiser of its own, or make one tile and take its rows");
}

uint64_t constantArgument(const CallBase& call, unsigned position) {
  return cast<ConstantInt>(call.getArgOperand(position))->getZExtValue();
}

void placeAt(CallBase& call, uint64_t offset) {
  IRBuilder<> builder(&call);
  Value* start = callExternal(builder, tiles::start, builder.getPtrTy(), {});
  tiles::replace(call, builder.CreateInBoundsPtrAdd(start, builder.getInt64(offset)));
}

core::tile_needs layOut(Function& kernel, StringRef name) {
  const SmallVector<CallBase*> pipelines = tiles::callsIn(kernel, tiles::beginPipeline);
  for (const CallBase* pipeline : pipelines)
    if (const CallBase* nested = findNestedPipeline(*pipeline))
      report(*nested, DS_Error,
             "this pipeline begins while another still exists, but they share their memory; give "
             "one pipeline all the sequences, or end the other first");

  refuseArraysOfTiles(kernel);

  uint64_t fixed = 0;
  for (CallBase* call : tiles::callsIn(kernel, tiles::memory))
    placeAt(*call, std::exchange(fixed, fixed + constantArgument(*call, 0)));
  uint64_t least = fixed;
  uint64_t wanted = fixed;
  for (CallBase* call : pipelines) {
    const uint64_t stageBytes = constantArgument(*call, 0);
    least = std::max(least, fixed + stageBytes);
    wanted = std::max(wanted, fixed + (stageBytes * constantArgument(*call, 1)));
    placeAt(*call, fixed);
  }
  // The header asks for the room that is left for a pipeline.
  for (CallBase* call : tiles::callsIn(kernel, tiles::room)) {
    IRBuilder<> builder(call);
    Value* whole = callExternal(builder, tiles::room, builder.getInt32Ty(), {});
    tiles::replace(*call, builder.CreateSub(whole, builder.getInt32(fixed)));
  }
  if (least > maxBytes)
    reportError(kernel, formatv("the tiles of kernel '{0}' need {1} bytes of shared memory, but "
                                "the limit is {2}; use smaller or fewer shared tiles",
                                name, least, maxBytes));
  const auto withPadding = [](uint64_t bytes) {
    return static_cast<uint32_t>(bytes == 0 ? 0 : std::min(bytes, maxBytes) + core::tile_alignment);
  };
  return {.least_bytes = withPadding(least), .wanted_bytes = withPadding(wanted)};
}

/// Reports the first use that no kernel's launch would know of.
bool hasStrayUses(Module& module, const GlobalSet& users) {
  for (Function& function : module)
    if (isExport(function) && users.contains(&function)) {
      reportError(function, "a function that is exported cannot use tiles; define it in the file "
                            "of the kernel, or build with WHOLE_PROGRAM");
      return true;
    }
  for (const StringRef primitive : placedPrimitives)
    for (const CallBase* call : tiles::callsOf(module, primitive))
      if (!isKernel(*call->getFunction())) {
        report(*call, DS_Error,
               "a function that is recursive, variadic or called through a pointer cannot make a "
               "shared tile or a pipeline; make it in the kernel and pass it on");
        return true;
      }
  return false;
}

} // namespace

void placeTiles(Module& module, ModuleAnalysisManager& analyses) {
  const SmallVector<CallBase*> uses = tiles::callsOf(module, tiles::use);
  if (uses.empty())
    return;
  if (!Options::of(module).namesTargets)
    report(*uses.back(), DS_Warning,
           "tiles use no tensor cores in code for the default architecture, sm_75; name your "
           "card's, as in -fplugin-arg-kiln-arch=sm_90a");
  const GlobalSet placing = ReferenceGraph(module).reaching(
      [](Function& function) { return is_contained(placedPrimitives, function.getName()); });
  DenseMap<Function*, bool> isDone;
  for (Function* kernel : kernelsOf(module))
    inlineInto(*kernel, placing, isDone);
  prune(module, analyses);
  if (emptyUncalledBodies(module))
    prune(module, analyses);

  const GlobalSet users = ReferenceGraph(module).reaching(
      [](Function& function) { return function.getName() == tiles::use; });
  const bool isRefused = hasStrayUses(module, users);
  for (Function* kernel : kernelsOf(module)) {
    if (!users.contains(kernel))
      continue;
    core::kernel description = descriptionOf(*kernel, analyses);
    description.tiles = layOut(*kernel, description.name);
    // Threads hold fixed parts of a tile, and such a kernel is too long to build many times.
    description.general_only = true;
    description.hidden_arguments = {core::hidden_argument::tiles};
    if (!core::has_room_for(description,
                            {core::hidden_argument::tiles, core::hidden_argument::failure_report}))
      reportError(*kernel, "kernel '" + description.name + "' uses tiles, but its parameters " +
                               "leave no room for theirs; pass a view instead");
    else
      setDescription(*kernel, description);
  }
  for (const StringRef primitive : {tiles::use, tiles::endPipeline})
    for (CallBase* call : tiles::callsOf(module, primitive))
      call->eraseFromParent();
  // The later stages must not trip over what has been reported.
  if (isRefused)
    for (const StringRef primitive : placedPrimitives)
      for (CallBase* call : tiles::callsOf(module, primitive))
        tiles::replace(*call, Constant::getNullValue(call->getType()));
}

} // namespace kiln
