#include "passes/ir/Diagnostic.h"

#include "passes/ir/Kernels.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticPrinter.h"

using namespace llvm;

namespace kiln {
namespace {

/// The uses that lead from a kernel to `callee`, innermost first, by a shortest way.
SmallVector<const Instruction*> usesBackToKernel(const Function& callee) {
  struct Step {
    const Value* towardCallee;
    const Instruction* use; ///< null where a constant, such as a virtual table, is in between
  };
  MapVector<const Value*, Step> seen;
  seen[&callee] = {};
  for (size_t next = 0; next < seen.size(); ++next) {
    const Value* value = seen.begin()[next].first;
    if (const auto* function = dyn_cast<Function>(value); function && isRoot(*function)) {
      SmallVector<const Instruction*> uses;
      for (; value != &callee; value = seen[value].towardCallee)
        if (const Instruction* use = seen[value].use)
          uses.insert(uses.begin(), use);
      return uses;
    }
    for (const User* user : value->users()) {
      const auto* use = dyn_cast<Instruction>(user);
      seen.insert({use ? use->getFunction() : user, {value, use}});
    }
  }
  return {};
}

void diagnose(LLVMContext& context, DiagnosticSeverity severity,
              std::vector<Diagnostic::Message> messages) {
  context.diagnose(Diagnostic(severity, std::move(messages)));
}

} // namespace

int Diagnostic::kind() {
  static const int kind = getNextAvailablePluginDiagnosticKind();
  return kind;
}

void Diagnostic::print(DiagnosticPrinter& printer) const {
  for (const auto& [position, message] : enumerate(parts)) {
    if (position > 0)
      printer << "\nnote: ";
    if (message.location.isValid())
      printer << message.location.getRelativePath() << ":" << message.location.getLine() << ":"
              << message.location.getColumn() << ": ";
    printer << message.text;
  }
}

void report(const Instruction& where, DiagnosticSeverity severity, const Twine& text) {
  SmallVector<const Instruction*> uses = usesBackToKernel(*where.getFunction());
  uses.insert(uses.begin(), &where);
  SmallVector<const DILocation*> frames;
  for (const Instruction* use : uses)
    for (const DILocation* frame = use->getDebugLoc(); frame; frame = frame->getInlinedAt())
      frames.push_back(frame);

  std::vector<Diagnostic::Message> messages;
  for (const DILocation* frame : frames)
    messages.push_back(
        {DebugLoc(frame),
         ("called from '" + frame->getScope()->getSubprogram()->getName() + "'").str()});
  if (messages.empty())
    messages.emplace_back();
  messages.front().text = text.str();

  if (const Function& root = *uses.back()->getFunction(); isKernel(root)) {
    const std::string name = readDescription(root).name;
    if (messages.size() > 1)
      messages.back().text = "reached from kernel '" + name + "'";
    else
      // An entry has no line of its own until its kernel is inlined into it.
      messages.push_back(
          {frames.empty() ? root.getSubprogram() : frames.back()->getScope()->getSubprogram(),
           "in kernel '" + name + "'"});
  }
  diagnose(where.getContext(), severity, std::move(messages));
}

void remark(const Instruction& where, StringRef name, const Twine& text) {
  where.getContext().diagnose(OptimizationRemark(remarkPassName, name, &where) << text.str());
}

void remark(const Function& where, StringRef name, const Twine& text) {
  where.getContext().diagnose(OptimizationRemark(remarkPassName, name, &where) << text.str());
}

void remarkMissed(const Instruction& where, StringRef name, const Twine& text) {
  const DebugLoc& line = where.getDebugLoc();
  const DiagnosticLocation location =
      line && line.getLine() != 0 ? DiagnosticLocation(line) : where.getFunction()->getSubprogram();
  where.getContext().diagnose(
      OptimizationRemarkMissed(remarkPassName, name, location, where.getParent()) << text.str());
}

void reportError(const Function& where, const Twine& text) {
  diagnose(where.getContext(), DS_Error, {{where.getSubprogram(), text.str()}});
}

void reportError(const Module& where, const Twine& text) {
  diagnose(where.getContext(), DS_Error, {{{}, text.str()}});
}

void reportError(const Module& where, Error error) {
  reportError(where, toString(std::move(error)));
}

bool hasErrors(const LLVMContext& context) { return context.getDiagHandlerPtr()->HasErrors; }

bool hasErrors(const Module& module) { return hasErrors(module.getContext()); }

std::string displayName(const GlobalValue& value) {
  return demangle(
      attributeOf(value, mark::outlined).value_or(value.getName()).split(hostNameSuffix).first);
}

std::string siteOf(const Instruction& instruction) {
  const DILocation* location = instruction.getDebugLoc();
  return location ? (location->getFilename() + ":" + Twine(location->getLine())).str() : "";
}

} // namespace kiln
