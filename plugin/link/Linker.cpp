#include "plugin/link/Linker.h"

#include "passes/program/ProgramSection.h"
#include "plugin/link/Tools.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace kiln {

Expected<Linker> Linker::find(ArrayRef<const char*> command, StringRef folder) {
  BumpPtrAllocator memory;
  SmallVector<const char*> expanded(command.drop_front());
  if (Error error =
          cl::ExpansionContext(memory, cl::TokenizeGNUCommandLine).expandResponseFiles(expanded))
    return error;

  // Clang too looks beside itself first.
  const std::string path = sys::Process::GetEnv("PATH").value_or("");
  const std::string llvmTools = llvmToolsFolder();
  SmallVector<StringRef> folders = {llvmTools};
  for (const StringRef each : split(path, sys::EnvPathSeparator))
    if (!each.empty() && !sys::fs::equivalent(each, folder))
      folders.push_back(each);
  const StringRef name = sys::path::filename(command.front());
  const ErrorOr<std::string> program = sys::findProgramByName(name, folders);
  if (!program)
    return createStringError("cannot find the linker '" + name + "'; add its folder to PATH");

  Linker linker;
  linker.program = *program;
  linker.arguments.assign(expanded.begin(), expanded.end());
  return linker;
}

bool Linker::makesProgram() const {
  return is_contained(arguments, "-o") && none_of(arguments, [](StringRef each) {
           return is_contained({"-r", "--relocatable", "--version", "--help"}, each);
         });
}

std::string Linker::output() const {
  const auto flag = std::find(arguments.rbegin() + 1, arguments.rend(), "-o");
  return flag == arguments.rend() ? "a.out" : flag[-1];
}

Error Linker::draft(StringRef path) const {
  std::vector<std::string> words = arguments;
  append_range(words,
               std::array<std::string, 6>{"-o", path.str(), "--unresolved-symbols=ignore-all",
                                          "--warn-unresolved-symbols", "--no-fatal-warnings",
                                          ("--defsym=" + linkStepAnchor + "=0").str()});
  return run(words, /*isQuiet=*/true);
}

Error Linker::link(ArrayRef<std::string> objects) const {
  // Libraries that the objects need must come after them.
  std::vector<std::string> words = arguments;
  const auto startFile = find_if(words, [](StringRef each) {
    return sys::path::filename(each).contains("crtbegin") && each.ends_with(".o");
  });
  words.insert(startFile == words.end() ? words.begin() : startFile + 1, objects.begin(),
               objects.end());
  return run(words, /*isQuiet=*/false);
}

Error Linker::run(ArrayRef<std::string> words, bool isQuiet) const {
  // A command line could not hold them all.
  SmallString<128> list;
  if (const std::error_code error = sys::fs::createTemporaryFile("kiln-link", "txt", list))
    return createStringError("cannot create a temporary file: " + error.message());
  const FileRemover remover(list);
  if (Error error = writeToOutput(list, [&](raw_ostream& out) {
        for (const std::string& word : words) {
          sys::printArg(out, word, /*Quote=*/true);
          out << '\n';
        }
        return Error::success();
      }))
    return error;

  const ToolRun result = runTool({program, ("@" + list).str()});
  if (!isQuiet || !result.succeeded) {
    outs() << result.output;
    errs() << result.errors;
  }
  return result.succeeded ? Error::success()
                          : createStringError("the linker '" + program + "' failed");
}

} // namespace kiln
