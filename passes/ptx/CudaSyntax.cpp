#include "passes/ptx/CudaSyntax.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace kiln {
namespace {

/// `text` without the comments, labels and braces that it starts with.
StringRef fromFirstStatement(StringRef text, bool& hasBrace) {
  static const Regex label("^([[:alnum:]_$.%=]+ *:)([^:]|$)");
  for (SmallVector<StringRef, 3> parts;;) {
    text = text.ltrim(" \t\r\n;");
    if (text.consume_front("{") || text.consume_front("}"))
      hasBrace = true;
    else if (text.consume_front("//"))
      text = text.split('\n').second;
    else if (text.consume_front("/*"))
      text = text.split("*/").second;
    else if (label.match(text, &parts))
      text = text.drop_front(parts[1].size());
    else
      return text;
  }
}

} // namespace

bool looksLikePtx(StringRef text) {
  static const Regex ptx("^(@|[a-z][a-z0-9]+\\.[[:alnum:]]{2}"
                         "|(bra|brkpt|exit|pmevent|trap)([[:space:];]|$)"
                         "|\\.(entry|func|pragma|reg|visible)[[:space:].]"
                         "|\\.(const|extern|global|local|param|shared|weak)[[:space:]]*\\.[a-z])");
  // The only modifiers that x86 has choose an encoding.
  static const Regex x86("^[a-z0-9]+\\.d(8|32)");
  bool hasBrace = false;
  text = fromFirstStatement(text, hasBrace);
  return text.empty() ? hasBrace : ptx.match(text) && !x86.match(text);
}

std::string hostConstraintFor(StringRef constraint, StringRef text) {
  // A statement without instructions holds its operands in place, for the host or for a GPU.
  bool hasBrace = false;
  const bool isOnlyForGpu = is_contained({"=f", "+f", "=h", "+h", "h"}, constraint);
  if (!looksLikePtx(text) && !(isOnlyForGpu && fromFirstStatement(text, hasBrace).empty()))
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
