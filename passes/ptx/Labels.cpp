#include "passes/ptx/Labels.h"

#include "passes/Passes.h"
#include "passes/ir/InlinePtx.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace kiln {
namespace {

constexpr StringLiteral opening = "// inline PTX ";

std::string labelFor(const CallInst& statement) {
  std::string written;
  std::string read;
  for (const auto& [number, constraint] : enumerate(assemblyOf(statement).ParseConstraints()))
    if (constraint.Type != InlineAsm::isClobber)
      (constraint.Type == InlineAsm::isOutput ? written : read) += " $" + utostr(number);
  const DebugLoc& location = statement.getDebugLoc();
  return formatv("{0}{1} of line {2} writes{3} reads{4}\n\t", opening, idOfStatement(statement),
                 location ? location.getLine() : 0, written, read);
}

} // namespace

std::optional<LabelledStatement> LabelledStatement::at(StringRef ptx) {
  StringRef label = ptx.ltrim('\t');
  if (!label.consume_front(opening))
    return std::nullopt;
  LabelledStatement statement;
  statement.text = ptx.split("\n\t// end inline asm").first;
  std::tie(statement.id, label) = label.split('\n').first.split(" of line ");
  label.consumeInteger(10, statement.line);
  std::tie(statement.written, statement.read) = label.split(" reads");
  return statement;
}

std::string idOfStatement(const CallInst& statement) {
  const InlineAsm& assembly = assemblyOf(statement);
  if (const auto labelled = LabelledStatement::at(assembly.getAsmString()))
    return labelled->id.str();
  return utohexstr(xxh3_64bits((assembly.getConstraintString() + assembly.getAsmString()).str()));
}

void dropPtxThatIsNotIn(Module& optimized, Module& input) {
  StringSet<> kept;
  for (Function& function : optimized)
    for (const CallInst* statement : inlinePtxIn(function))
      kept.insert(idOfStatement(*statement));
  for (Function& function : input) {
    for (CallInst* statement : inlinePtxIn(function)) {
      if (kept.contains(idOfStatement(*statement)))
        continue;
      if (!statement->use_empty())
        statement->replaceAllUsesWith(Constant::getNullValue(statement->getType()));
      statement->eraseFromParent();
    }
  }
}

// This comes last, since equal statements of different lines could not be merged after it.
void locatePtx(Module& module, ModuleAnalysisManager& /*analyses*/) {
  for (Function& function : module) {
    for (CallInst* statement : inlinePtxIn(function)) {
      const InlineAsm& assembly = assemblyOf(*statement);
      statement->setCalledOperand(InlineAsm::get(
          assembly.getFunctionType(), labelFor(*statement) + assembly.getAsmString().str(),
          assembly.getConstraintString(), assembly.hasSideEffects()));
    }
  }
}

} // namespace kiln
