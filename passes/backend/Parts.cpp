#include "passes/backend/Parts.h"

#include "passes/support/Kernels.h"
#include "passes/support/Reachability.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace kiln {
namespace {

constexpr size_t kernelsInPart = 128;

/// Whether no kernel could tell two copies of `value` from one, by contents or by address.
bool isCopyable(const GlobalValue* value) {
  if (const auto* variable = dyn_cast<GlobalVariable>(value))
    return variable->hasAttribute(attribute::shared) ||
           (variable->isConstant() && variable->hasGlobalUnnamedAddr());
  return isa<Function>(value) && !usesFunctionPointers(*value);
}

} // namespace

std::vector<SmallVector<Function*>> splitIntoParts(ArrayRef<Function*> kernels) {
  std::vector<SmallVector<Function*>> parts(1);
  for (Function* kernel : kernels) {
    if (parts.front().size() < kernelsInPart || !all_of(reachedBy(kernel), isCopyable)) {
      parts.front().push_back(kernel);
      continue;
    }
    if (parts.back().size() >= kernelsInPart)
      parts.emplace_back();
    parts.back().push_back(kernel);
  }
  return parts;
}

std::string partImageName(size_t part) {
  return part == 0 ? fatBinaryName.str() : (fatBinaryName + ".part" + utostr(part)).str();
}

} // namespace kiln
