#include "passes/ptx/CudaSyntax.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace kiln {
namespace {

StringRef afterComments(StringRef text) {
  for (;;) {
    text = text.ltrim(" \t\r\n;");
    if (text.consume_front("//"))
      text = text.split('\n').second;
    else if (text.consume_front("/*"))
      text = text.split("*/").second;
    else
      return text;
  }
}

} // namespace

bool hasOnlyComments(StringRef text) { return afterComments(text).empty(); }

bool looksLikePtx(StringRef text) {
  static const Regex ptx("^(@|[a-z][a-z0-9]+\\.[[:alnum:]]{2}"
                         "|(bra|brkpt|exit|pmevent|trap)([[:space:];]|$)"
                         "|\\.(entry|func|pragma|reg|visible)[[:space:].]"
                         "|\\.(const|extern|global|local|param|shared|weak)[[:space:]]*\\.[a-z])");
  // The only modifiers that x86 has choose an encoding.
  static const Regex x86("^[a-z0-9]+\\.d(8|32)");
  static const Regex braceOrLabel("^([{}]|[[:alnum:]_$.%=]+ *:)([^:]|$)");
  bool hasBrace = false;
  for (SmallVector<StringRef, 3> parts; braceOrLabel.match(text = afterComments(text), &parts);) {
    hasBrace |= !parts[1].ends_with(":");
    text = text.drop_front(parts[1].size());
  }
  return text.empty() ? hasBrace : ptx.match(text) && !x86.match(text);
}

std::string hostConstraintFor(StringRef constraint, StringRef text) {
  // A statement without instructions holds its operands in place, for the host or for a GPU.
  const bool isOnlyForGpu = is_contained({"=f", "+f", "=h", "+h", "h"}, constraint);
  if (!looksLikePtx(text) && !(isOnlyForGpu && hasOnlyComments(text)))
    return constraint.str();
  std::string disguised;
  for (const char letter : constraint) {
    const CudaConstraint* const row =
        find_if(cudaConstraints, [&](const CudaConstraint& each) { return each.letter == letter; });
    disguised += row == std::end(cudaConstraints) ? std::string{letter} : row->disguise.str();
  }
  return disguised;
}

} // namespace kiln
