#include "plugin/Attributes.h"
#include "plugin/TypeDescriber.h"

#include "clang/AST/Mangle.h"

using namespace clang;

namespace kiln {

using core::object_layout;
using core::type_kind;

object_layout TypeDescriber::describe(QualType type, const Part& part) {
  if (part.depth > core::max_type_depth)
    return refuse(part, "its type nests more than " + Twine(core::max_type_depth) + " levels deep");
  if (type->isReferenceType())
    return part.place == Place::Argument
               ? refuse(part, "it is a reference, which would point into the host's memory; take "
                              "it by value, or use a kiln::view")
               : describe(context.VoidPtrTy, part);
  if (!sema.isCompleteType(instantiationPoint, type))
    return refuse(part, "its type '" + nameOf(type) + "' is incomplete");
  object_layout layout = describeUnsized(type.getCanonicalType(), part);
  layout.size = sizeOf(type);
  return layout;
}

object_layout TypeDescriber::describeUnsized(QualType type, const Part& part) {
  if (type->isFunctionPointerType() || type->isMemberFunctionPointerType())
    return refuseAsArgument(type, part,
                            "it points to a function of the host; pass a lambda, or make the "
                            "function a template argument");
  if (type->isPointerType())
    return describePointer(type->getPointeeType(), part);
  if (const ConstantArrayType* array = context.getAsConstantArrayType(type))
    return describeArray(array->getElementType(), array->getZExtSize(), part);
  if (const EnumDecl* enumeration = type->getAsEnumDecl())
    return accept(
        core::type::enumeration(nameOf(type), describe(enumeration->getIntegerType(), part).type),
        part);
  if (const CXXRecordDecl* record = type->getAsCXXRecordDecl())
    return describeClass(type, *record, part);
  return describeNumber(type, part);
}

object_layout TypeDescriber::describeNumber(QualType type, const Part& part) {
  const auto* complex = type->getAs<ComplexType>();
  const auto* builtin = (complex ? complex->getElementType() : type)->getAs<BuiltinType>();
  const auto number = [](type_kind kind) { return object_layout{core::type(kind)}; };
  switch (builtin ? builtin->getKind() : BuiltinType::Void) {
  case BuiltinType::Float:
    return number(complex ? type_kind::complex64 : type_kind::float32);
  case BuiltinType::Double:
    return number(complex ? type_kind::complex128 : type_kind::float64);
  case BuiltinType::LongDouble:
  case BuiltinType::Float128:
    return refuse(part, "it holds a '" + nameOf(type) + "', which a GPU does not have; use double");
  default:
    break;
  }
  if (!builtin || complex)
    return opaque(type, part);
  if (type->isBooleanType())
    return number(type_kind::boolean);
  if (type->isFloat16Type() || type->isHalfType())
    return number(type_kind::float16);
  if (type->isBFloat16Type())
    return number(type_kind::bfloat16);
  if (type->isNullPtrType())
    return number(type_kind::none);
  if (const auto integer =
          core::type::integer(context.getTypeSize(type), type->isSignedIntegerType());
      integer && type->isIntegerType())
    return {*integer};
  return opaque(type, part);
}

core::type TypeDescriber::storedType(QualType type, const Part& part) {
  if (type->isVoidType())
    return {};
  const bool onlyNamed =
      !sema.isCompleteType(instantiationPoint, type) ||
      (part.place == Place::Beyond && type->getBaseElementTypeUnsafe()->isRecordType());
  if (onlyNamed)
    return accept(core::type::opaque(nameOf(type), /*size=*/1, /*alignment=*/1), part).type;
  const core::type stored = accept(core::stored_type(describe(type, part)), part).type;
  if (std::string name = sharedTypeName(context, type);
      !name.empty() && part.place == Place::Memory)
    elementTypes.push_back({std::move(name), stored.spelling()});
  return stored;
}

object_layout TypeDescriber::describePointer(QualType pointee, const Part& part) {
  return accept(core::type::pointer(storedType(pointee, part.target()),
                                    context.getBaseElementType(pointee).isConstQualified()),
                part);
}

object_layout TypeDescriber::describeArray(QualType element, uint64_t count, const Part& part) {
  if (element->isSpecificBuiltinType(BuiltinType::Char_S) ||
      element->isSpecificBuiltinType(BuiltinType::Char_U))
    return accept(core::type::chars(count), part);
  if (element->isChar32Type())
    return accept(core::type::unichars(count), part);

  const object_layout first = describe(element, part.element());
  const bool isNested = first.type.kind() == type_kind::nested_array;
  return accept(core::type::nested_array(first.type, {count}), part,
                isNested ? first.members : std::vector{first});
}

TypeDescription describeType(Sema& sema, QualType type, StringRef name, SourceLocation where,
                             References references) {
  TypeDescription description;
  Part whole = {name.str(), {}, Place::Argument};
  if (references == References::Found)
    whole.offset = 0;
  description.layout = TypeDescriber(sema, where, description).describe(type, whole);
  return description;
}

TypeDescription describeElementType(Sema& sema, QualType type, StringRef name,
                                    SourceLocation where) {
  TypeDescription description;
  description.layout.type =
      TypeDescriber(sema, where, description).storedType(type, {name.str(), {}, Place::Memory});
  return description;
}

std::string sharedTypeName(ASTContext& context, QualType type) {
  const TagDecl* tag = type->getAsTagDecl();
  if (!tag || !tag->hasNameForLinkage() || isKilnDecl(*tag, "view") ||
      !isExternallyVisible(type->getLinkage()))
    return "";
  std::string name;
  llvm::raw_string_ostream stream(name);
  std::unique_ptr<MangleContext>(context.createMangleContext())
      ->mangleCXXRTTIName(type.getCanonicalType().getUnqualifiedType(), stream);
  return name.substr(StringRef("_ZTS").size());
}

} // namespace kiln
