// Classes: those that numba has a type for, and then any struct or lambda, member by member.
#include "plugin/Attributes.h"
#include "plugin/TypeDescriber.h"

#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace kiln {

using core::object_layout;
using core::type_kind;

namespace {

const TemplateArgumentList& argumentsOf(QualType specialization) {
  return cast<ClassTemplateSpecializationDecl>(specialization->getAsCXXRecordDecl())
      ->getTemplateArgs();
}

/// Nothing unless `duration` counts one of NumPy's units in 64 bits.
std::optional<core::time_unit> unitOf(const ASTContext& context,
                                      const TemplateArgumentList& duration) {
  const QualType count = duration[0].getAsType();
  if (!count->isSignedIntegerType() || context.getTypeSize(count) != 64)
    return std::nullopt;
  const TemplateArgumentList& ratio = argumentsOf(duration[1].getAsType());
  return core::time_unit_of_period(ratio[0].getAsIntegral().getExtValue(),
                                   ratio[1].getAsIntegral().getExtValue());
}

/// That of <kiln/cuda.hpp>. NVIDIA's class of the same name is a struct like any other.
bool isCudaHalf(const CXXRecordDecl& record, StringRef name) {
  return record.getIdentifier() && record.getName() == name && record.getNumBases() == 1 &&
         isKilnDecl(*record.bases_begin()->getType()->getAsCXXRecordDecl(), "half_base");
}

const LambdaCapture* captureOf(const FieldDecl& field) {
  const auto* record = cast<CXXRecordDecl>(field.getParent());
  return record->isLambda() ? record->getCapture(field.getFieldIndex()) : nullptr;
}

} // namespace

StringRef standardName(const CXXRecordDecl* record) {
  if (!record || !record->getIdentifier())
    return "";
  const DeclContext* scope = record->getDeclContext();
  while (scope->isInlineNamespace())
    scope = scope->getParent();
  if (const auto* space = dyn_cast<NamespaceDecl>(scope); space && space->getName() == "chrono")
    scope = scope->getParent();
  return scope->isStdNamespace() ? record->getName() : "";
}

std::string nameOfMember(const FieldDecl& field) {
  const LambdaCapture* const capture = captureOf(field);
  if (!capture)
    return field.getName().str();
  return capture->capturesVariable() ? capture->getCapturedVar()->getName().str() : "this";
}

bool capturesThisByPointer(const FieldDecl& field) {
  return captureOf(field) && captureOf(field)->getCaptureKind() == LCK_This;
}

object_layout TypeDescriber::describeClass(QualType type, const CXXRecordDecl& record,
                                           const Part& part) {
  if (isKilnDecl(record, "float16") || isCudaHalf(record, "__half"))
    return {core::type(type_kind::float16)};
  if (isKilnDecl(record, "bfloat16") || isCudaHalf(record, "__nv_bfloat16"))
    return {core::type(type_kind::bfloat16)};
  if (isKilnDecl(record, "float8_e4m3"))
    return {core::type(type_kind::float8_e4m3)};
  if (isKilnDecl(record, "float8_e5m2"))
    return {core::type(type_kind::float8_e5m2)};
  if (isKilnDecl(record, "datetime64"))
    return {core::type::datetime(core::time_unit::generic)};
  if (isKilnDecl(record, "timedelta64"))
    return {core::type::timedelta(core::time_unit::generic)};
  if (standardName(&record) == "nullopt_t")
    return {core::type(type_kind::none)};
  if (const auto* specialization = dyn_cast<ClassTemplateSpecializationDecl>(&record))
    if (std::optional<object_layout> known = describeKnownTemplate(*specialization, part))
      return *known;

  const std::string name = "'" + nameOf(type) + "'";
  if (llvm::is_contained({"reference_wrapper", "initializer_list"}, standardName(&record)))
    return refuseAsArgument(type, part, name + " points into the host's memory; pass the value");
  if (standardName(&record) == "function")
    return refuseAsArgument(type, part,
                            "a std::function calls code of the host; pass the lambda itself");
  if (record.isDynamicClass())
    return refuseAsArgument(type, part,
                            name + " is polymorphic, and its virtual table is the host's; "
                                   "construct it in the kernel");
  // A lambda's destructor is its captures', which are named one by one.
  if (record.hasUserDeclaredDestructor() && !record.hasTrivialDestructor())
    return refuseAsArgument(type, part,
                            name + " has a destructor, so it owns something that a copy of its "
                                   "bytes would not carry; pass a kiln::view of its data");
  return describeStruct(type, record, part);
}

std::optional<object_layout>
TypeDescriber::describeKnownTemplate(const ClassTemplateSpecializationDecl& record,
                                     const Part& part) {
  const TemplateArgumentList& arguments = record.getTemplateArgs();
  if (isKilnDecl(record, "view"))
    return describeView(arguments, part);

  const StringRef name = standardName(&record);
  if (name == "complex" && arguments[0].getAsType()->isRealFloatingType())
    return describe(context.getComplexType(arguments[0].getAsType()), part);
  if (name == "array" && !arguments[1].getAsIntegral().isZero())
    return describeArray(arguments[0].getAsType(), arguments[1].getAsIntegral().getZExtValue(),
                         part);
  if (name == "tuple")
    return describeTuple(record, arguments[0].getPackAsArray(), part);
  if (name == "pair")
    return describeTuple(record, arguments.asArray(), part);
  if (name == "optional") {
    // In libstdc++ and libc++ alike, the flag follows the payload.
    const object_layout payload = describe(arguments[0].getAsType(), part.element());
    const object_layout flag = {core::type(type_kind::boolean), payload.size};
    return accept(core::type::optional(payload.type), part, {payload, flag});
  }
  if (name == "duration")
    if (const auto unit = unitOf(context, arguments))
      return object_layout{core::type::timedelta(*unit)};
  if (name == "time_point" &&
      standardName(arguments[0].getAsType()->getAsCXXRecordDecl()) == "system_clock")
    if (const auto unit = unitOf(context, argumentsOf(arguments[1].getAsType())))
      return object_layout{core::type::datetime(*unit)};
  return std::nullopt;
}

object_layout TypeDescriber::describeView(const TemplateArgumentList& arguments, const Part& part) {
  const QualType element = arguments[0].getAsType();
  const auto layout =
      llvm::StringSwitch<core::array_layout>(arguments[2].getAsType()->getAsTagDecl()->getName())
          .Case("c_order", core::array_layout::c_order)
          .Case("f_order", core::array_layout::f_order)
          .Default(core::array_layout::strided);
  return accept(core::type::array(storedType(element, part.target()),
                                  arguments[1].getAsIntegral().getZExtValue(), layout,
                                  context.getBaseElementType(element).isConstQualified()),
                part);
}

/// Each member of a `std::tuple` is in a base class that is named after its position.
void TypeDescriber::findTupleLeaves(const CXXRecordDecl& record, uint64_t base,
                                    MutableArrayRef<uint64_t> offsets) {
  if (llvm::is_contained({"_Head_base", "__tuple_leaf"}, standardName(&record))) {
    const auto& arguments = cast<ClassTemplateSpecializationDecl>(record).getTemplateArgs();
    offsets[arguments[0].getAsIntegral().getZExtValue()] = base;
    return;
  }
  const ASTRecordLayout& layout = context.getASTRecordLayout(&record);
  for (const CXXBaseSpecifier& specifier : record.bases()) {
    const CXXRecordDecl* parent = specifier.getType()->getAsCXXRecordDecl();
    findTupleLeaves(*parent, base + layout.getBaseClassOffset(parent).getQuantity(), offsets);
  }
  if (standardName(&record) == "tuple" && !record.field_empty()) // libc++ holds them in a member
    findTupleLeaves(*record.field_begin()->getType()->getAsCXXRecordDecl(), base, offsets);
}

object_layout TypeDescriber::describeTuple(const CXXRecordDecl& record,
                                           ArrayRef<TemplateArgument> types, const Part& part) {
  SmallVector<uint64_t> offsets(types.size());
  if (record.getName() == "pair")
    offsets[1] = context.getASTRecordLayout(&record).getFieldOffset(1) / context.getCharWidth();
  else if (!types.empty())
    findTupleLeaves(record, 0, offsets);

  std::vector<object_layout> members;
  std::vector<core::type> memberTypes;
  for (const auto& [position, type] : llvm::enumerate(types)) {
    members.push_back(describe(type.getAsType(), part.member(Twine(position), part.where)));
    members.back().offset = offsets[position];
    memberTypes.push_back(members.back().type);
  }
  return accept(core::type::tuple(std::move(memberTypes)), part, std::move(members));
}

void TypeDescriber::collectMembers(const CXXRecordDecl& record, uint64_t base,
                                   std::vector<Member>& members) {
  const ASTRecordLayout& layout = context.getASTRecordLayout(&record);
  for (const CXXBaseSpecifier& specifier : record.bases()) {
    const CXXRecordDecl* parent = specifier.getType()->getAsCXXRecordDecl();
    collectMembers(*parent, base + layout.getBaseClassOffset(parent).getQuantity(), members);
  }
  for (const FieldDecl* field : record.fields()) {
    Member member = {nameOfMember(*field), field,
                     record.isLambda() ? captureOf(*field)->getLocation() : field->getLocation(),
                     base + layout.getFieldOffset(field->getFieldIndex()) / context.getCharWidth()};
    if (!field->isZeroSize(context) && !field->getType()->isIncompleteArrayType())
      members.push_back(std::move(member));
  }
}

object_layout TypeDescriber::describeStruct(QualType type, const CXXRecordDecl& record,
                                            const Part& part) {
  std::vector<Member> members;
  collectMembers(record, 0, members);
  const size_t earlierObjections = objections.size();

  std::vector<core::field> fields;
  std::vector<object_layout> layouts;
  llvm::StringSet<> names;
  for (Member& member : members) {
    const QualType memberType = member.field->getType();
    Part inner = record.isLambda() ? Part{member.name, member.where, part.place, part.depth + 1}
                                   : part.member(member.name, member.where);
    if (part.offset && !record.isUnion())
      inner.offset = *part.offset + member.offset;
    const bool isReference = memberType->isReferenceType() || capturesThisByPointer(*member.field);
    const QualType target = isReference ? memberType->getPointeeType() : QualType();
    if (isReference && inner.offset && !target->isFunctionType() &&
        !target->isVariablyModifiedType()) {
      references.push_back({*inner.offset, target, inner.path});
      layouts.push_back(describe(context.getUIntPtrType(), inner));
    } else if (isReference && record.isLambda() && part.place == Place::Argument) {
      layouts.push_back(refuse(inner, memberType->isReferenceType()
                                          ? "it is captured by reference, which would point into "
                                            "the host's memory; capture it by value"
                                          : "it points into the host's memory; capture *this, or "
                                            "copies of the members"));
    } else {
      layouts.push_back(describe(memberType, inner));
    }
    layouts.back().offset = member.offset;
    while (member.name.empty() || !names.insert(member.name).second)
      member.name += '_';
    fields.push_back({member.name, layouts.back().type, member.offset});
  }

  // A base class may own what the members only point to, as in the standard containers.
  if (objections.size() == earlierObjections && !record.hasTrivialDestructor())
    return refuseAsArgument(
        type, part, "'" + nameOf(type) + "' has a destructor; pass a kiln::view of its data");
  const auto isBitField = [](const Member& member) { return member.field->isBitField(); };
  if (record.isUnion() || llvm::any_of(members, isBitField))
    return opaque(type, part);
  return accept(core::type::structure(std::move(fields), sizeOf(type)), part, std::move(layouts));
}

} // namespace kiln
