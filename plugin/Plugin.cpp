// What -fplugin loads: an action that runs before Clang's own.
#include "passes/ir/Options.h"
#include "plugin/Consumer.h"
#include "plugin/CudaAsm.h"
#include "plugin/CudaText.h"
#include "plugin/Diagnostics.h"
#include "plugin/PassPlugin.h"
#include "plugin/PrecompiledInput.h"

#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace kiln {
namespace {

/// It stays the same when the file is edited, so that its unchanged kernels are not built again.
std::string idOf(const CompilerInstance& compiler, StringRef file) {
  llvm::SmallString<256> text = file;
  compiler.getFileManager().makeAbsolutePath(text);
  for (const std::string& macro : llvm::make_first_range(compiler.getPreprocessorOpts().Macros))
    text.append({"\n", macro});
  return llvm::utohexstr(llvm::xxh3_64bits(text));
}

class Action : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance& compiler,
                 const std::vector<std::string>& arguments) override {
    Options parsed;
    if (llvm::Error error = Options::parse(arguments).moveInto(parsed))
      diagnose(compiler.getDiagnostics(), {}, Diag::Text) << toString(std::move(error));
    else
      options = arguments;
    isOfWholeProgram = parsed.wholeProgram;
    if (isOfWholeProgram && !compiler.getCodeGenOpts().SaveTempsFilePrefix.empty())
      diagnose(compiler.getDiagnostics(), {}, Diag::WholeProgramWithSaveTemps);
    return compiler.getLangOpts().CPlusPlus || hasPrecompiledInput(compiler) || isOfWholeProgram;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler,
                                                 StringRef file) override {
    if (isOfWholeProgram)
      options.push_back("file-id=" + idOf(compiler, file));
    const bool isDirect = isOfWholeProgram || hasPrecompiledInput(compiler);
    const auto settings =
        std::make_shared<DirectSettings>(isDirect ? options : std::vector<std::string>());
    addPassesTo(compiler, settings);
    if (hasPrecompiledInput(compiler))
      return createEntryEmitter(compiler);
    if (!compiler.getLangOpts().CPlusPlus)
      return std::make_unique<ASTConsumer>();
    prepareForCudaText(compiler.getPreprocessor());
    respellCudaAsm(compiler.getPreprocessor());
    return std::make_unique<Consumer>(compiler, options, isOfWholeProgram ? settings : nullptr);
  }

  std::vector<std::string> options;
  bool isOfWholeProgram = false;
};

const FrontendPluginRegistry::Add<Action> entry("kiln", "CUDA kernels from tagged functions");

} // namespace
} // namespace kiln
