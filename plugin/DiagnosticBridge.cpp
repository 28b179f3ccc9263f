#include "plugin/DiagnosticBridge.h"

#include "passes/ir/Diagnostic.h"
#include "plugin/Diagnostics.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticPrinter.h"

using namespace clang;

namespace kiln {
namespace {

bool isFailedPragma(const llvm::DiagnosticInfo& info) {
  return isa<llvm::DiagnosticInfoOptimizationFailure>(info);
}

class Bridge : public llvm::DiagnosticHandler {
public:
  Bridge(std::unique_ptr<DiagnosticHandler> inner, CompilerInstance& compiler)
      : inner(std::move(inner)), compiler(compiler) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    const auto* own = dyn_cast<kiln::Diagnostic>(&info);
    if (!own)
      return isRepeat(info) || inner->handleDiagnostics(info);
    const kiln::Diagnostic diagnostic(info.getSeverity(), outOfLibraries(*own));
    if (isRepeat(diagnostic))
      return true;
    Diag level = info.getSeverity() == llvm::DS_Error ? Diag::Text : Diag::WarningText;
    for (const auto& [location, text] : diagnostic.messages()) {
      const SourceLocation where = translate(location);
      // A `#line` directive or a prefix map can name a file that Clang never opened.
      const std::string origin =
          where.isInvalid() && location.isValid()
              ? (location.getRelativePath() + ":" + Twine(location.getLine()) + ": ").str()
              : "";
      diagnose(compiler.getDiagnostics(), where, std::exchange(level, Diag::NoteText))
          << origin + text;
    }
    return true;
  }

  bool isAnalysisRemarkEnabled(StringRef pass) const override {
    return inner->isAnalysisRemarkEnabled(pass);
  }
  bool isMissedOptRemarkEnabled(StringRef pass) const override {
    return inner->isMissedOptRemarkEnabled(pass);
  }
  bool isPassedOptRemarkEnabled(StringRef pass) const override {
    return inner->isPassedOptRemarkEnabled(pass);
  }
  bool isAnyRemarkEnabled() const override { return inner->isAnyRemarkEnabled(); }

private:
  using Message = kiln::Diagnostic::Message;

  /// An error inside a system header is moved to the user's call, with a note where it arose.
  std::vector<Message> outOfLibraries(const kiln::Diagnostic& diagnostic) const {
    const ArrayRef<Message> messages = diagnostic.messages();
    const Message* const call = find_if_not(messages, [&](const Message& message) {
      return compiler.getSourceManager().isInSystemHeader(translate(message.location));
    });
    if (diagnostic.getSeverity() != llvm::DS_Error || call == messages.begin() ||
        call == messages.end() || !call->location.isValid())
      return messages;
    std::vector<Message> moved = {{call->location, messages.front().text},
                                  {messages.front().location, "in this code of a library"}};
    // The last note names the kernel.
    moved.insert(moved.end(), std::min(call + 1, &messages.back()), messages.end());
    return moved;
  }

  /// The same code is compiled for each architecture and variant, and unrolled.
  bool isRepeat(const llvm::DiagnosticInfo& info) {
    const auto* remark = dyn_cast<llvm::DiagnosticInfoIROptimization>(&info);
    if (remark ? remark->getPassName() != remarkPassName && !isFailedPragma(info)
               : !isa<kiln::Diagnostic>(info))
      return false;
    std::string text;
    llvm::raw_string_ostream stream(text);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    // Each part of a file's kernels may reach one faulty line by a way of its own.
    if (const auto* own = dyn_cast<kiln::Diagnostic>(&info);
        own && own->messages().front().location.isValid())
      kiln::Diagnostic(info.getSeverity(), {own->messages().front()}).print(printer);
    else
      info.print(printer);
    return !reported.insert(text).second;
  }

  SourceLocation translate(const llvm::DiagnosticLocation& location) const {
    if (!location.isValid() || location.getLine() == 0)
      return {};
    const OptionalFileEntryRef file =
        compiler.getFileManager().getOptionalFileRef(location.getAbsolutePath());
    if (!file)
      return {};
    return compiler.getSourceManager().translateFileLineCol(*file, location.getLine(),
                                                            std::max(location.getColumn(), 1U));
  }

  std::unique_ptr<DiagnosticHandler> inner;
  CompilerInstance& compiler;
  llvm::StringSet<> reported;
};

} // namespace

void bridgeDiagnostics(llvm::LLVMContext& context, CompilerInstance& compiler) {
  context.setDiagnosticHandler(std::make_unique<Bridge>(context.getDiagnosticHandler(), compiler));
}

} // namespace kiln
