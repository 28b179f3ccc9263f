#include "passes/ir/Kernels.h"

#include "passes/ir/Diagnostic.h"

using namespace llvm;

namespace kiln {
namespace {

StringRef serializedDescription(const Function& kernel) {
  const MDNode* node = kernel.getMetadata(mark::description);
  return node ? cast<MDString>(node->getOperand(0))->getString() : "";
}
} // namespace

bool isKernel(const Function& function) { return function.hasFnAttribute(mark::kernel); }

SmallVector<Function*> kernelsOf(Module& module) {
  return to_vector(make_pointer_range(make_filter_range(module, isKernel)));
}

Function& hostFunctionOf(const Function& kernel) {
  return *kernel.getParent()->getFunction(kernel.getFnAttribute(mark::kernel).getValueAsString());
}

std::optional<StringRef> attributeOf(const GlobalValue& value, StringRef name) {
  Attribute found;
  if (const auto* function = dyn_cast<Function>(&value))
    found = function->getFnAttribute(name);
  else if (const auto* variable = dyn_cast<GlobalVariable>(&value))
    found = variable->getAttribute(name);
  return found.isValid() ? std::optional(found.getValueAsString()) : std::nullopt;
}

bool isOutlined(const GlobalValue& value) { return attributeOf(value, mark::outlined).has_value(); }

SmallVector<Function*> outlinedFunctions(Module& module) {
  return to_vector(make_pointer_range(make_filter_range(module, isOutlined)));
}

core::kernel readDescription(const Function& kernel) {
  core::result<core::kernel> description = core::read_kernel(serializedDescription(kernel));
  if (description)
    return std::move(*description);
  reportError(*kernel.getParent(), "cannot read the description of kernel '" + kernel.getName() +
                                       "': " + description.error().message);
  return {};
}

void setDescription(Function& kernel, const core::kernel& description) {
  setDescription(kernel, core::write_kernel(description));
}

void setDescription(Function& kernel, StringRef serialized) {
  LLVMContext& context = kernel.getContext();
  kernel.setMetadata(mark::description, MDNode::get(context, MDString::get(context, serialized)));
}

void moveKernelRole(Function& from, Function& to) {
  to.addFnAttr(from.getFnAttribute(mark::kernel));
  to.setMetadata(mark::description, from.getMetadata(mark::description));
  eraseKernelRole(from);
}

void eraseKernelRole(Function& kernel) {
  kernel.removeFnAttr(mark::kernel);
  kernel.setMetadata(mark::description, nullptr);
}

} // namespace kiln
