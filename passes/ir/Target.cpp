#include "passes/ir/Target.h"

#include "passes/ir/Marks.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace kiln {

std::optional<Target> Target::named(StringRef name) {
  Target target;
  name.consume_front("sm_");
  if (name.starts_with("0") || name.consumeInteger(10, target.capability) ||
      target.capability >= 1000 || !is_contained({"", "a", "f"}, name))
    return std::nullopt;
  target.reach = name == "a" ? Reach::Exact : name == "f" ? Reach::Family : Reach::Later;
  return target;
}

Target Target::forCodeGenerator() const {
  constexpr unsigned known[] = {121, 120, 110, 103, 101, 100, 90, 89, 88, 87, 86, 80, 75};
  const unsigned nearest = *find_if(known, [&](unsigned each) { return each <= capability; });
  const bool hasReach = reach == Reach::Later || capability >= (reach == Reach::Exact ? 90 : 100);
  return nearest == capability && hasReach ? *this : Target{nearest};
}

// These are the limits past which `ptxas` 13.5 ignores a kernel's wish.
unsigned Target::residentBlocks(unsigned blockThreads) const {
  const bool isLarge = is_contained({80U, 90U, 100U, 103U}, capability);
  const bool isSmall = is_contained({75U, 107U}, capability);
  const unsigned warps = isLarge ? 64 : isSmall ? 32 : 48;
  const unsigned blocks = isLarge ? 32 : isSmall || capability < 89 ? 16 : 24;
  return std::min<unsigned>(blocks, warps / divideCeil(blockThreads, 32));
}

std::string Target::name() const {
  return "sm_" + utostr(capability) +
         (reach == Reach::Exact    ? "a"
          : reach == Reach::Family ? "f"
                                   : "");
}

Target Target::of(const Module& module) {
  const auto* flag = dyn_cast_or_null<MDString>(module.getModuleFlag(mark::target));
  return named(flag ? flag->getString() : "").value_or(Target());
}

void Target::recordIn(Module& module) const {
  module.setModuleFlag(Module::Error, mark::target, MDString::get(module.getContext(), name()));
}

// A driver refuses PTX newer than itself. Kernel parameters beyond 4 KiB need 8.1, 128-bit accesses
// 8.3, and atomic ones 8.4, as do products of 8-bit floats.
unsigned Target::ptxVersion() const {
  if (capability == 88 || capability == 110)
    return 90;
  if (capability == 103 || capability == 121 || reach == Reach::Family)
    return 88;
  return capability >= 100 ? 87 : capability >= 89 ? 84 : 83;
}

Triple deviceTriple() { return Triple("nvptx64-nvidia-cuda"); }

DataLayout deviceDataLayout() { return DataLayout(deviceTriple().computeDataLayout("shortptr")); }

} // namespace kiln
