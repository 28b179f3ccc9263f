// `launch<"name">`: the choice among the kernels that a file declares.
#pragma once

#include "plugin/Interface.h"

namespace kiln {

/// For the arguments of `detail::picked_kernel`: a name, a mode and the types that are passed.
/// Null after an error, which is reported at `call`.
clang::FunctionDecl* pickOverload(clang::Sema& sema, const Interface& interface,
                                  const clang::TemplateArgumentList& arguments,
                                  clang::SourceLocation call);

} // namespace kiln
