#include "passes/ptx/Carries.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace kiln {

CarryUse carryUseOf(StringRef text) {
  CarryUse use;
  bool mayHaveJumped = false;
  for (StringRef line : split(text, '\n')) {
    line = line.ltrim();
    const bool isGuarded = line.starts_with("@");
    if (isGuarded)
      line = line.ltrim("@! ").split(' ').second;
    const StringRef opcode =
        line.take_while([](char each) { return isAlnum(each) || each == '.'; });
    const StringRef name = opcode.split('.').first;
    mayHaveJumped |= name == "bra" || name == "brx";
    if (is_contained({"addc", "subc", "madc"}, name)) {
      use.takes |= !use.sets;
      use.offers = false;
    }
    if (is_contained(split(opcode, '.'), "cc")) {
      use.takes |= !use.sets && (isGuarded || mayHaveJumped);
      use.sets = use.offers = true;
    }
  }
  return use;
}

} // namespace kiln
