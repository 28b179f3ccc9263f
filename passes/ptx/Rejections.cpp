#include "passes/ptx/Rejections.h"

#include "passes/ir/Diagnostic.h"
#include "passes/ir/InlinePtx.h"
#include "passes/ptx/Labels.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace kiln {
namespace {

struct Complaint {
  size_t line; ///< of the PTX, from zero
  StringRef text;
};

SmallVector<Complaint> complaintsIn(StringRef log) {
  static const Regex pattern(", line ([0-9]+); (error|fatal) *: (.*)");
  SmallVector<Complaint> complaints;
  SmallVector<StringRef, 4> parts;
  for (const StringRef line : split(log, '\n'))
    if (size_t number = 0; pattern.match(line, &parts) && to_integer(parts[1], number, 10))
      complaints.push_back({number - 1, parts[3]});
  return complaints;
}

/// A mistake of syntax, such as an open brace, may show only after its statement.
std::optional<LabelledStatement> statementBehind(const Complaint& complaint,
                                                 ArrayRef<StringRef> lines) {
  const size_t last = std::min(complaint.line, lines.size() - 1);
  for (const StringRef line : reverse(lines.take_front(last + 1)))
    if (const auto statement = LabelledStatement::at(
            {line.begin(), static_cast<size_t>(lines.back().end() - line.begin())}))
      return lines[last].begin() < statement->text.end() ||
                     complaint.text.starts_with("Parsing error")
                 ? statement
                 : std::nullopt;
  return std::nullopt;
}

const CallInst* sourceOf(const LabelledStatement& statement, Module& input) {
  const CallInst* first = nullptr;
  for (Function& function : input) {
    for (const CallInst* call : inlinePtxIn(function)) {
      if (idOfStatement(*call) != statement.id)
        continue;
      if (call->getDebugLoc() && call->getDebugLoc().getLine() == statement.line)
        return call;
      first = first ? first : call;
    }
  }
  return first;
}

/// One mistake draws several complaints, of which the first is not always the plainest.
std::string describe(ArrayRef<StringRef> complaints, StringRef architecture) {
  static const Regex needsLater("requires \\.target sm_([0-9]+) or higher");
  unsigned least = 0;
  StringRef chosen = complaints.front();
  SmallVector<StringRef, 2> parts;
  for (const StringRef complaint : complaints)
    if (unsigned needed = 0;
        needsLater.match(complaint, &parts) && to_integer(parts[1], needed, 10) && needed > least)
      std::tie(least, chosen) = std::pair(needed, complaint);
  const std::string start = ("this PTX does not assemble for " + architecture + ": ").str();
  if (least != 0)
    return (start + chosen + "; put it under 'if (kiln::target::sm() >= " + Twine(least) +
            ")', or build for later GPUs alone")
        .str();
  for (const StringRef complaint : complaints) {
    if (complaint.contains("not supported on .target"))
      return (start + complaint +
              "; test 'kiln::target::sm()' and 'is_exact()' first, or build for a GPU that has it")
          .str();
    if (complaint.starts_with("Unknown symbol"))
      chosen = complaint;
  }
  return start + chosen.str();
}

} // namespace

bool reportRejectedPtx(Module& input, StringRef architecture, StringRef ptx, StringRef log) {
  const SmallVector<StringRef> lines = to_vector(split(ptx, '\n'));
  MapVector<const CallInst*, SmallVector<StringRef>> rejected;
  for (const Complaint& complaint : complaintsIn(log))
    if (const std::optional<LabelledStatement> statement = statementBehind(complaint, lines))
      if (const CallInst* source = sourceOf(*statement, input))
        rejected[source].push_back(complaint.text);
  for (const auto& [source, complaints] : rejected)
    report(*source, DS_Error, describe(complaints, architecture));
  return !rejected.empty();
}

} // namespace kiln
