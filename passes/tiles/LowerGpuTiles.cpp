// A kernel that uses tiles gets one more parameter, `core::tile_arguments`. It says how much of the
// dynamic shared memory is the tiles', and holds a tensor map for each view that the launch can
// describe: one whose data, extents and strides come straight from the kernel's parameters.
//
//   %map = call ptr @__kiln_tensor_map(ptr %a.data, ...)             ; before
//
//   define ptx_kernel void @product(..., ptr byval([256 x i8]) %tiles)  ; after
//   %map = select i1 %is_valid, ptr %tiles.plus.128, ptr null
#include "passes/Passes.h"
#include "passes/analysis/Descriptions.h"
#include "passes/ir/Diagnostic.h"
#include "passes/ir/Symbols.h"
#include "passes/rewrite/PassDown.h"
#include "passes/tiles/Tiles.h"

#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

using core::tile_arguments;

/// Multiplies `number` by `value`, if the launch knows that. A contiguous view's strides are such
/// products.
bool multiply(core::launch_number& number, Value* value) {
  Value* left = nullptr;
  Value* right = nullptr;
  const APInt* constant = nullptr;
  const auto scale = [&](uint64_t factor) {
    number.factor = static_cast<int64_t>(static_cast<uint64_t>(number.factor) * factor);
    return true;
  };
  if (match(value, m_APInt(constant)))
    return scale(constant->getSExtValue());
  // The launch multiplies in 64 bits, so a narrower product must not wrap.
  if (const auto* product = dyn_cast<OverflowingBinaryOperator>(value);
      product && !value->getType()->isIntegerTy(64) && !product->hasNoSignedWrap())
    return false;
  if (match(value, m_Mul(m_Value(left), m_Value(right))))
    return multiply(number, left) && multiply(number, right);
  if (match(value, m_Shl(m_Value(left), m_APInt(constant))))
    return constant->ult(64) && scale(uint64_t{1} << constant->getZExtValue()) &&
           multiply(number, left);
  if (match(value, m_SExt(m_Value(left))))
    return multiply(number, left);
  // The launch makes no map from a leaf whose highest bit is set.
  if (match(value, m_ZExt(m_Value(left))))
    value = left;
  const auto* leaf = dyn_cast<Argument>(value);
  if (leaf)
    number.leaves.push_back(leaf->getArgNo());
  return leaf != nullptr;
}

std::optional<core::tensor_source> sourceOf(const CallBase& call) {
  constexpr unsigned firstExtent = 5;
  const auto constant = [&](unsigned position) {
    return static_cast<uint32_t>(cast<ConstantInt>(call.getArgOperand(position))->getZExtValue());
  };
  const auto* data = dyn_cast<Argument>(call.getArgOperand(0));
  // The optimiser may have merged the calls of two branches.
  if (!data || data->hasByValAttr() ||
      !all_of(make_range(call.arg_begin() + 1, call.arg_begin() + firstExtent),
              IsaPred<ConstantInt>))
    return std::nullopt;
  core::tensor_source source{.data = data->getArgNo(),
                             .element_bytes = constant(1),
                             .box_rows = constant(2),
                             .box_row_bytes = constant(3)};
  for (unsigned d = 0; d < constant(4); ++d)
    if (!multiply(source.extents.emplace_back(), call.getArgOperand(firstExtent + d)) ||
        !multiply(source.byte_strides.emplace_back(),
                  call.getArgOperand(firstExtent + core::max_tensor_rank + d)))
      return std::nullopt;
  return source;
}

/// Gives each call the position of its source. Those that have none are replaced by null.
SmallVector<std::pair<CallBase*, unsigned>> findSources(Function& kernel,
                                                        std::vector<core::tensor_source>& sources) {
  SmallVector<std::pair<CallBase*, unsigned>> found;
  for (CallBase* call : tiles::callsIn(kernel, tiles::tensorMap)) {
    const std::optional<core::tensor_source> source = sourceOf(*call);
    const auto position = static_cast<unsigned>(find(sources, source) - sources.begin());
    if (!source || position == core::max_tensor_maps) {
      remarkMissed(*call, "Tiles",
                   source ? "threads copy these tiles, because the kernel has too many tensor maps"
                          : "threads copy these tiles, because their view is computed in the "
                            "kernel; tile a parameter, and index the tiles");
      tiles::replace(*call, Constant::getNullValue(call->getType()));
      continue;
    }
    if (position == sources.size())
      sources.push_back(*source);
    found.emplace_back(call, position);
  }
  return found;
}

Argument& addParameter(Function& kernel, size_t maps) {
  LLVMContext& context = kernel.getContext();
  Argument& parameter = appendParameter(kernel);
  const uint64_t bytes = offsetof(tile_arguments, maps) + (maps * sizeof(tile_arguments::maps[0]));
  parameter.addAttr(
      Attribute::getWithByValType(context, ArrayType::get(Type::getInt8Ty(context), bytes)));
  parameter.addAttr(Attribute::getWithAlignment(context, Align::Of<tile_arguments>()));
  parameter.addAttr(Attribute::ReadOnly);
  parameter.addAttr(Attribute::get(context, "nvvm.grid_constant"));
  return parameter;
}

Value* dynamicSharedMemory(IRBuilder<>& builder, Module& module) {
  GlobalVariable* memory = module.getNamedGlobal(dynamicSharedName);
  if (!memory) {
    memory = new GlobalVariable(module, ArrayType::get(builder.getInt8Ty(), 0),
                                /*isConstant=*/false, GlobalValue::ExternalLinkage, nullptr,
                                dynamicSharedName, nullptr, GlobalValue::NotThreadLocal,
                                NVPTXAS::ADDRESS_SPACE_SHARED);
    memory->setAlignment(Align(16));
  }
  return memory;
}

/// Returns how many bytes of the dynamic shared memory are the tiles'.
Value* lower(Function& original, core::kernel description) {
  const auto maps = findSources(original, description.tiles->sources);
  setDescription(original, description);
  Argument& arguments = addParameter(original, description.tiles->sources.size());
  Function& kernel = *arguments.getParent();

  // A block of its own, since the first instruction may be one that is replaced.
  BasicBlock& entry = kernel.front();
  entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  IRBuilder<> builder(entry.getTerminator());
  const auto place = [&](uint64_t offset) {
    return builder.CreateInBoundsPtrAdd(&arguments, builder.getInt64(offset));
  };
  Value* bytes =
      builder.CreateLoad(builder.getInt32Ty(), place(offsetof(tile_arguments, shared_bytes)));
  Value* valid =
      builder.CreateLoad(builder.getInt32Ty(), place(offsetof(tile_arguments, valid_maps)));
  for (const auto& [call, position] : maps) {
    Value* map =
        place(offsetof(tile_arguments, maps) + (position * sizeof(tile_arguments::maps[0])));
    tiles::replace(*call, builder.CreateSelect(
                              builder.CreateIsNotNull(builder.CreateAnd(valid, 1U << position)),
                              map, Constant::getNullValue(builder.getPtrTy())));
  }
  if (description.tiles->least_bytes == 0)
    return bytes;

  Value* total = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size, {});
  Value* behindUsers = builder.CreatePtrAdd(dynamicSharedMemory(builder, *kernel.getParent()),
                                            builder.CreateSub(total, bytes));
  Value* padding = builder.CreateAnd(
      builder.CreateNeg(builder.CreatePtrToInt(behindUsers, builder.getInt32Ty())),
      core::tile_alignment - 1);
  Value* start =
      builder.CreateAddrSpaceCast(builder.CreatePtrAdd(behindUsers, padding), builder.getPtrTy());
  for (CallBase* call : tiles::callsIn(kernel, tiles::start))
    tiles::replace(*call, start);
  Value* room = builder.CreateSub(bytes, builder.getInt32(core::tile_alignment));
  for (CallBase* call : tiles::callsIn(kernel, tiles::room))
    tiles::replace(*call, room);
  return bytes;
}

/// The user's code must see only the dynamic shared memory that the user asked for.
void hideTileBytes(ArrayRef<CallBase*> reads, Module& module,
                   const DenseMap<Function*, Value*>& tileBytes) {
  Function& placeholder = declarePlaceholder(module, "kiln.tile_bytes");
  for (CallBase* read : reads) {
    IRBuilder<> builder(read);
    Value* bytes = builder.CreatePtrToInt(builder.CreateCall(&placeholder), read->getType());
    tiles::replace(*read, builder.CreateSub(builder.Insert(read->clone()), bytes));
  }
  passDown(placeholder, [&](CallBase& use) {
    IRBuilder<> builder(&use);
    Value* bytes = tileBytes.lookup(use.getFunction());
    return builder.CreateIntToPtr(bytes ? bytes : builder.getInt32(0), builder.getPtrTy());
  });
}

} // namespace

void lowerGpuTiles(Module& module, ModuleAnalysisManager& analyses) {
  Function* size =
      Intrinsic::getDeclarationIfExists(&module, Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size);
  const SmallVector<CallBase*> usersReads = size ? callsOf(*size) : SmallVector<CallBase*>();
  DenseMap<Function*, Value*> tileBytes;
  for (Function* kernel : kernelsOf(module))
    if (const core::kernel& description = descriptionOf(*kernel, analyses); description.tiles) {
      auto* bytes = cast<Instruction>(lower(*kernel, description));
      tileBytes[bytes->getFunction()] = bytes;
    }
  if (!tileBytes.empty() && !usersReads.empty())
    hideTileBytes(usersReads, module, tileBytes);
}

} // namespace kiln
