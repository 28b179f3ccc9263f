// The walk behind `describeType`. DescribeType.cpp has the language's own types, and
// DescribeClass.cpp the classes.
#pragma once

#include "plugin/DescribeType.h"

namespace kiln {

/// How far from the kernel's parameter a part lies.
enum class Place : std::uint8_t {
  Argument, ///< copied at the launch
  Memory,   ///< behind a view or a pointer, where a kernel may have built anything
  Beyond,   ///< behind a second one; structs are only named here, which ends recursive types
};

struct Part {
  std::string path;
  clang::SourceLocation where;
  Place place;
  unsigned depth = 0;
  /// In the parameter, if that may hold references here. Arrays and optionals may not.
  std::optional<uint64_t> offset = {};

  Part member(const llvm::Twine& name, clang::SourceLocation declared) const {
    return {(path + "." + name).str(), declared, place, depth + 1};
  }
  Part element() const { return {path, where, place, depth + 1}; }
  Part target() const {
    return {path, where, place == Place::Argument ? Place::Memory : Place::Beyond, depth + 1};
  }
};

/// The name of a class of `std` or `std::chrono`; empty for any other.
llvm::StringRef standardName(const clang::CXXRecordDecl* record);

/// A lambda's members have the names of its captures.
std::string nameOfMember(const clang::FieldDecl& field);
bool capturesThisByPointer(const clang::FieldDecl& field);

class TypeDescriber {
public:
  TypeDescriber(clang::Sema& sema, clang::SourceLocation instantiationPoint,
                TypeDescription& description)
      : sema(sema), context(sema.Context), instantiationPoint(instantiationPoint),
        objections(description.objections), elementTypes(description.elementTypes),
        references(description.references) {}

  core::object_layout describe(clang::QualType type, const Part& part);
  core::type storedType(clang::QualType type, const Part& part);

private:
  core::object_layout describeUnsized(clang::QualType type, const Part& part);
  core::object_layout describeNumber(clang::QualType type, const Part& part);
  core::object_layout describePointer(clang::QualType pointee, const Part& part);
  core::object_layout describeArray(clang::QualType element, uint64_t count, const Part& part);
  core::object_layout describeClass(clang::QualType type, const clang::CXXRecordDecl& record,
                                    const Part& part);
  core::object_layout describeStruct(clang::QualType type, const clang::CXXRecordDecl& record,
                                     const Part& part);
  std::optional<core::object_layout>
  describeKnownTemplate(const clang::ClassTemplateSpecializationDecl& record, const Part& part);
  core::object_layout describeView(const clang::TemplateArgumentList& arguments, const Part& part);
  core::object_layout describeTuple(const clang::CXXRecordDecl& record,
                                    llvm::ArrayRef<clang::TemplateArgument> types,
                                    const Part& part);

  struct Member {
    std::string name;
    const clang::FieldDecl* field;
    clang::SourceLocation where;
    uint64_t offset;
  };
  void collectMembers(const clang::CXXRecordDecl& record, uint64_t base,
                      std::vector<Member>& members);
  void findTupleLeaves(const clang::CXXRecordDecl& record, uint64_t base,
                       llvm::MutableArrayRef<uint64_t> offsets);

  std::string nameOf(clang::QualType type) const {
    clang::PrintingPolicy policy = context.getPrintingPolicy();
    policy.AnonymousTagLocations = false;
    return type.getCanonicalType().getUnqualifiedType().getAsString(policy);
  }
  uint64_t sizeOf(clang::QualType type) const {
    return context.getTypeSizeInChars(type).getQuantity();
  }

  core::object_layout opaque(clang::QualType type, const Part& part) {
    return accept(core::type::opaque(nameOf(type), sizeOf(type),
                                     context.getTypeAlignInChars(type).getQuantity()),
                  part);
  }
  core::object_layout refuse(const Part& part, const llvm::Twine& reason) {
    objections.push_back({part.path, part.where, reason.str()});
    return {core::type(core::type_kind::int8)};
  }
  /// What a launch cannot copy is still fine in memory, as bytes.
  core::object_layout refuseAsArgument(clang::QualType type, const Part& part,
                                       const llvm::Twine& reason) {
    return part.place == Place::Argument ? refuse(part, reason) : opaque(type, part);
  }
  core::object_layout accept(core::result<core::type> type, const Part& part,
                             std::vector<core::object_layout> members = {}) {
    if (type)
      return {.type = *type, .members = std::move(members)};
    // After an objection the parts are placeholders, which need not fit together.
    return objections.empty() ? refuse(part, type.error().message) : core::object_layout{};
  }

  clang::Sema& sema;
  clang::ASTContext& context;
  clang::SourceLocation instantiationPoint;
  std::vector<TypeObjection>& objections;
  std::vector<core::element_type>& elementTypes;
  std::vector<FoundReference>& references;
};

} // namespace kiln
