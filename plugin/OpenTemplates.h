// Kernel and ufunc templates that list no types, which `kiln.compile` instantiates at the call.
//
// If the macro __KILN_OPEN_TEMPLATES is defined, the object gets a string `kiln_open_templates`,
// with JSON that lists them. To get an instance, the Python package compiles the file again with a
// request at its end, for each template of the name that was called:
//
//   [[clang::annotate("kiln.request", TEMPLATE, FIXED..., ARGUMENT...)]] extern int any_name;
//
// TEMPLATE is a position in that list. There is one FIXED for each template parameter: a value,
// `kiln::types<T>`, or `nullptr` if it is to be deduced. An ARGUMENT is three expressions: the
// position of its parameter, whether it must fit, and a `kiln::types` of all that it can be passed
// as. The earlier argument decides, and so does the earlier type.
#pragma once

#include "clang/Sema/Sema.h"
#include "llvm/ADT/SetVector.h"

namespace kiln {

class OpenTemplates {
public:
  void visit(clang::FunctionDecl& function);
  void visit(const clang::VarDecl& variable);

  /// Then the file's other kernels are in a library already.
  bool hasRequests() const { return !requests.empty(); }

  /// Whether `answer` chose it.
  bool isRequested(clang::FunctionDecl& function) const { return instances.contains(&function); }

  /// The instances reach the consumer as explicit instantiations do.
  void answer(clang::Sema& sema);

private:
  /// Gives the reason for each request that fails.
  std::vector<std::string> instantiateRequested(clang::Sema& sema);

  llvm::SetVector<clang::FunctionTemplateDecl*> patterns;
  llvm::SmallVector<const clang::AnnotateAttr*> requests;
  llvm::SetVector<clang::FunctionDecl*> instances;
  const clang::VarDecl* deviceVariable = nullptr;
};

} // namespace kiln
