#include "plugin/link/Tools.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace kiln {
namespace {

std::string contentsOf(const Twine& path) {
  const auto file = MemoryBuffer::getFile(path);
  return file ? (*file)->getBuffer().str() : "";
}

} // namespace

std::string llvmToolsFolder() {
  const std::string self = sys::fs::getMainExecutable(nullptr, nullptr);
  const std::string bundled = (sys::path::parent_path(self) + "/llvm/bin").str();
  return sys::fs::is_directory(bundled) ? bundled : KILN_LLVM_TOOLS_FOLDER;
}

ToolRun runTool(ArrayRef<std::string> command) {
  SmallString<128> output;
  SmallString<128> errors;
  for (SmallString<128>* path : {&output, &errors})
    if (const std::error_code error = sys::fs::createTemporaryFile("kiln-link", "log", *path))
      return {false, "", "cannot create a temporary file: " + error.message() + "\n"};
  const FileRemover removers[] = {FileRemover(output), FileRemover(errors)};

  std::string failure;
  const int status =
      sys::ExecuteAndWait(command.front(), to_vector_of<StringRef>(command), std::nullopt,
                          {StringRef(), output.str(), errors.str()}, 0, 0, &failure);
  return {status == 0, contentsOf(output),
          contentsOf(errors) + (failure.empty() ? "" : command.front() + ": " + failure + "\n")};
}

} // namespace kiln
