// From a C++ type to the core's description of it.
#pragma once

#include "core/packing/data_model.hpp"

#include "clang/Sema/Sema.h"

namespace kiln {

/// Why some part of a value cannot cross into a kernel.
struct TypeObjection {
  std::string path;            ///< of the part, such as "settings.weights"
  clang::SourceLocation where; ///< its declaration or capture; invalid for the value itself
  std::string reason;
};

/// A member that refers to an object of the host, such as a lambda's `this`.
struct FoundReference {
  uint64_t offset;
  clang::QualType target;
  std::string name;
};

enum class References : bool { Refused, Found };

struct TypeDescription {
  core::object_layout layout; ///< meaningless if there are objections
  std::vector<TypeObjection> objections;
  std::vector<core::element_type> elementTypes; ///< the classes and enums that it has in memory
  std::vector<FoundReference> references;
};

/// For an object called `name` that is passed by value. Templates are instantiated at `where`.
TypeDescription describeType(clang::Sema& sema, clang::QualType type, llvm::StringRef name,
                             clang::SourceLocation where,
                             References references = References::Refused);

/// For an element of an array. Only the layout's type is set.
TypeDescription describeElementType(clang::Sema& sema, clang::QualType type, llvm::StringRef name,
                                    clang::SourceLocation where);

/// What `typeid` calls a class or enum that other files can name too; empty for any other type.
std::string sharedTypeName(clang::ASTContext& context, clang::QualType type);

} // namespace kiln
