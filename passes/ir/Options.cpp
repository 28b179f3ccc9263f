#include "passes/ir/Options.h"

#include "passes/ir/Diagnostic.h"
#include "passes/ir/Marks.h"
#include "passes/ir/NativeTargets.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace kiln {
namespace {

constexpr unsigned largestStack = 256 << 10;

Error addTarget(Target target, std::vector<Target>& targets) {
  if (target.capability < Target().capability)
    return createStringError(target.name() + " is too old: Kiln needs " + Target().name() +
                             " (Turing) or later, as CUDA 13 does");
  if (!is_contained(targets, target))
    targets.push_back(target);
  return Error::success();
}

Error addTargets(StringRef name, std::vector<Target>& targets) {
  if (name == "native") {
    if (nativeCapabilities().empty())
      return createStringError("the architecture 'native' needs a GPU, and none was found");
    for (const unsigned capability : nativeCapabilities())
      if (Error error = addTarget({capability}, targets))
        return error;
    return Error::success();
  }
  // CMake's suffixes ask for machine code or PTX alone. Both are always built.
  StringRef plain = name;
  if (!plain.consume_back("-real"))
    plain.consume_back("-virtual");
  if (const std::optional<Target> target = Target::named(plain))
    return addTarget(*target, targets);
  return createStringError("unknown architecture '" + name +
                           "'; write it like sm_90, sm_90a or 90, or write native");
}

Expected<std::vector<Target>> parseTargets(StringRef list) {
  std::vector<Target> targets;
  for (const StringRef name : split(list, ','))
    if (Error error = addTargets(name, targets))
      return error;
  return targets;
}

} // namespace

Expected<Options> Options::parse(ArrayRef<std::string> arguments) {
  Options options;
  for (const StringRef argument : arguments) {
    const auto [name, value] = argument.split('=');
    if (name == "checked" || name == "whole-program") {
      if (argument != name)
        return createStringError("the Kiln option '" + name + "' takes no value");
      (name == "checked" ? options.checked : options.wholeProgram) = true;
      continue;
    }
    if (name == "stack-bytes") {
      if (!to_integer(value, options.stackBytes, 10) || options.stackBytes == 0 ||
          options.stackBytes > largestStack)
        return createStringError("the Kiln option 'stack-bytes' needs a number from 1 to " +
                                 Twine(largestStack));
      continue;
    }
    if (name == "jobs") {
      if (!to_integer(value, options.jobs, 10) || options.jobs == 0)
        return createStringError("the Kiln option 'jobs' needs a number of 1 or more");
      continue;
    }
    if (argument == "link-step") {
      options.wholeProgram = false;
      options.isLinkStep = true;
      continue;
    }
    if (name == "file-id") {
      options.fileId = value;
      continue;
    }
    if (name == "trace-granularity" && to_integer(value, options.traceGranularity, 10))
      continue;
    if (!is_contained({"arch", "save-temps", "cuda-path"}, name))
      return createStringError("unknown Kiln option '" + name +
                               "'; the options are arch=LIST, checked, cuda-path=DIR, jobs=N, "
                               "save-temps=DIR, stack-bytes=N and whole-program");
    if (value.empty())
      return createStringError("the Kiln option '" + name + "' needs a value: -fplugin-arg-kiln-" +
                               name + (name == "arch" ? "=sm_80,sm_90" : "=DIR"));
    if (name == "save-temps")
      options.saveTemps = value;
    else if (name == "cuda-path")
      options.cudaPath = value;
    else if (Error error = parseTargets(value).moveInto(options.targets))
      return error;
    options.namesTargets |= name == "arch";
  }
  return options;
}

Options Options::of(const Module& module) {
  std::vector<std::string> arguments;
  if (const NamedMDNode* list = module.getNamedMetadata(mark::options))
    for (const MDNode* node : list->operands())
      arguments.push_back(cast<MDString>(node->getOperand(0))->getString().str());
  Options options;
  if (Error error = parse(arguments).moveInto(options))
    reportError(module, std::move(error));
  return options;
}

void Options::record(Module& module, StringRef argument) {
  LLVMContext& context = module.getContext();
  module.getOrInsertNamedMetadata(mark::options)
      ->addOperand(MDNode::get(context, MDString::get(context, argument)));
}

void Options::copy(const Module& from, Module& to) {
  if (NamedMDNode* list = from.getNamedMetadata(mark::options))
    for (MDNode* node : list->operands())
      to.getOrInsertNamedMetadata(mark::options)->addOperand(node);
}

} // namespace kiln
