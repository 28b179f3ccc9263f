// The link step of a whole program. `-B` makes the compiler's driver start it in the linker's
// place.
//
// Only the linker knows which members of archives belong to the program, so it links twice: a draft
// collects the objects' IR, and the real link adds the kernels that were built from that.
#include "passes/program/Program.h"
#include "passes/program/ProgramSection.h"
#include "plugin/link/Linker.h"
#include "plugin/link/UnitObjects.h"

#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace kiln {
namespace {

Expected<std::string> collectIr(const Linker& linker) {
  SmallString<128> draft;
  if (const std::error_code error = sys::fs::createTemporaryFile("kiln-draft", "", draft))
    return createStringError("cannot create a temporary file: " + error.message());
  const FileRemover remover(draft);
  if (Error error = linker.draft(draft))
    return error;
  auto file = object::ObjectFile::createObjectFile(draft);
  if (!file)
    return file.takeError();
  std::string joined;
  for (const object::SectionRef& section : file->getBinary()->sections()) {
    if (expectedToOptional(section.getName()) != programSection)
      continue;
    Expected<StringRef> contents = section.getContents();
    if (!contents)
      return contents.takeError();
    joined += *contents;
  }
  return joined;
}

/// No way of telling the linker to leave a section out works with all of them.
Error removeIr(StringRef path) {
  objcopy::ConfigManager settings;
  cantFail(settings.Common.ToRemove.addMatcher(objcopy::NameOrPattern::create(
      programSection, objcopy::MatchStyle::Literal, [](Error error) { return error; })));
  auto file = object::createBinary(path);
  auto permissions = FilePermissionsApplier::create(path);
  if (Error error = joinErrors(file.takeError(), permissions.takeError()))
    return error;
  if (Error error = writeToOutput(path, [&](raw_ostream& out) {
        return objcopy::executeObjcopyOnBinary(settings, *file->getBinary(), out);
      }))
    return error;
  return permissions->apply(path);
}

Error linkProgram(const Linker& linker, StringRef ownFolder) {
  Expected<std::string> section = collectIr(linker);
  if (!section)
    return section.takeError();
  LLVMContext context;
  Expected<Program> program = Program::read(*section, context);
  if (!program)
    return program.takeError();

  const std::string output = linker.output();
  std::vector<std::string> objects;
  if (!program->kernels().empty())
    if (Error error =
            compileUnits(*program, (sys::path::parent_path(ownFolder) + "/libkiln_plugin.so").str(),
                         output + ".kiln")
                .moveInto(objects))
      return error;
  if (Error error = linker.link(objects))
    return error;
  return section->empty() || !sys::fs::is_regular_file(output) ? Error::success()
                                                               : removeIr(output);
}

Error run(ArrayRef<const char*> command) {
  const std::string self = sys::fs::getMainExecutable(command.front(), nullptr);
  const StringRef folder = sys::path::parent_path(self);
  if (sys::path::filename(command.front()) == sys::path::filename(self))
    return createStringError("this is no command; to use it, link with 'clang++ -B" + folder + "'");
  Expected<Linker> linker = Linker::find(command, folder);
  if (!linker)
    return linker.takeError();
  return linker->makesProgram() ? linkProgram(*linker, folder) : linker->link();
}

} // namespace
} // namespace kiln

int main(int count, const char** words) {
  const InitLLVM session(count, words);
  if (Error error = kiln::run(ArrayRef(words, count))) {
    WithColor::error(errs(), "kiln") << toString(std::move(error)) << '\n';
    return 1;
  }
  return 0;
}
