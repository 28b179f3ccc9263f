#include "passes/ir/Symbols.h"

#include "passes/ir/Kernels.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace kiln {

std::string ptxSpelling(StringRef name) {
  std::string symbol;
  for (const char character : name) {
    if (isAlnum(character) || character == '_' || character == '$')
      symbol += character;
    else
      symbol += "$" + toHex(StringRef(&character, 1));
  }
  return symbol;
}

std::string deviceSymbolOf(const Function& kernel) {
  if (kernel.hasMetadata(mark::description))
    if (std::string chosen = readDescription(kernel).symbol; !chosen.empty())
      return chosen;
  return ptxSpelling(kernel.getFnAttribute(mark::kernel).getValueAsString());
}

std::string partImageName(size_t part) {
  return part == 0 ? "kiln.fat_binary" : "kiln.fat_binary.part" + utostr(part);
}

} // namespace kiln
