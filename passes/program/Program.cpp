#include "passes/program/Program.h"

#include "passes/ir/Kernels.h"
#include "passes/program/ProgramSection.h"

#include "llvm/Bitcode/BitcodeReader.h"

using namespace llvm;

namespace kiln {

Expected<Program> Program::read(StringRef section, LLVMContext& context) {
  auto parts = readProgramSection(section);
  if (!parts)
    return parts.takeError();
  Program program;
  for (std::unique_ptr<MemoryBuffer>& part : *parts) {
    if (Error error = getOwningLazyBitcodeModule(std::move(part), context,
                                                 /*ShouldLazyLoadMetadata=*/true)
                          .moveInto(program.files.emplace_back()))
      return error;
    for (GlobalValue& value : program.files.back()->global_values())
      program.addDefinition(value);
    for (Function& function : *program.files.back())
      if (Error error = program.addFunction(function))
        return error;
  }
  return program;
}

void Program::addDefinition(GlobalValue& value) {
  if (value.isDeclarationForLinker() || value.hasLocalLinkage())
    return;
  GlobalValue*& known = definitions[value.getName()];
  if (!known || (known->isWeakForLinker() && !value.isWeakForLinker()))
    known = &value;
}

Error Program::addFunction(Function& function) {
  if (const auto key = attributeOf(function, mark::defaultArgument))
    defaultMakers[function.getParent()->getFunction(key->split(' ').second)].push_back(&function);
  const auto name =
      isKernel(function) ? attributeOf(hostFunctionOf(function), mark::hostName) : std::nullopt;
  if (!name)
    return Error::success();
  if (Error error = function.materialize())
    return error;
  function.setLinkage(GlobalValue::InternalLinkage);
  // A template's kernel is in each file that uses it, but only some may list it for its name.
  Function*& known = entries[*name];
  if (!known || (readDescription(function).named && !readDescription(*known).named))
    known = &function;
  return Error::success();
}

SmallVector<Function*> Program::kernels() const { return to_vector(make_second_range(entries)); }

ArrayRef<Function*> Program::defaultMakersOf(const Function& host) const {
  const auto found = defaultMakers.find(&host);
  return found == defaultMakers.end() ? ArrayRef<Function*>() : found->second;
}

} // namespace kiln
