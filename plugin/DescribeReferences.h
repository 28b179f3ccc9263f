// Takes apart the host's objects that a kernel's arguments refer to.
#pragma once

#include "passes/ir/References.h"
#include "plugin/DescribeType.h"

namespace kiln {

/// Collects the references of one kernel, with all the types that they lead to.
class ReferenceDescriber {
public:
  explicit ReferenceDescriber(clang::Sema& sema) : sema(sema) {}

  /// Templates are instantiated at `where`.
  void add(uint32_t parameter, const FoundReference& found, clang::SourceLocation where);
  const HostReferences& references() const { return table; }

private:
  class Splitter;

  uint32_t positionOf(clang::QualType type);

  clang::Sema& sema;
  HostReferences table;
  llvm::SmallVector<clang::QualType> known; ///< in the order of `table.types`
};

} // namespace kiln
