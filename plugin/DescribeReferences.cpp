// Nothing here is an error: what cannot cross is only marked, since the kernel may never read it.
#include "plugin/DescribeReferences.h"

#include "plugin/Attributes.h"
#include "plugin/TypeDescriber.h"

#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace kiln {
namespace {

/// Of an array whose elements are taken apart one by one.
constexpr uint64_t maxSplitElements = 256;

/// Whether this is a standard container or smart pointer, whose memory is the host's. An allocator
/// or a deleter of the user's may well deal in device memory.
bool ownsHostMemory(const CXXRecordDecl& record) {
  const auto isUsers = [](const TemplateArgument& argument) {
    const CXXRecordDecl* policy = argument.getKind() == TemplateArgument::Type
                                      ? argument.getAsType()->getAsCXXRecordDecl()
                                      : nullptr;
    return argument.getKind() == TemplateArgument::Type &&
           (policy ? standardName(policy).empty() : argument.getAsType()->isFunctionPointerType());
  };
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&record);
  const StringRef name = standardName(&record);
  if (instance && llvm::is_contained({"vector", "unique_ptr"}, name))
    return !isUsers(instance->getTemplateArgs()[1]);
  return name == "initializer_list" || name == "shared_ptr" ||
         (!name.empty() && !name.starts_with("_") && record.hasUserDeclaredDestructor() &&
          !record.hasTrivialDestructor());
}

} // namespace

class ReferenceDescriber::Splitter {
public:
  Splitter(ReferenceDescriber& owner, SourceLocation where)
      : owner(owner), context(owner.sema.Context), where(where) {}

  HostType split(QualType type) {
    if (type->isFunctionType() || !owner.sema.isCompleteType(where, type))
      return {};
    add(type, {});
    addTailPadding(type);
    llvm::sort(parts, [](const HostPart& a, const HostPart& b) { return a.offset < b.offset; });
    return {sizeOf(type), static_cast<uint64_t>(context.getTypeAlignInChars(type).getQuantity()),
            std::move(parts)};
  }

private:
  struct Position {
    HostPart part = {};           ///< the name, the offset and the array
    bool isInsideLibrary = false; ///< whose members' names say nothing to the user
    bool ownsMemory = false;
    bool mayBeUnset = false;

    Position member(const Twine& name, uint64_t offset) const {
      Position inner = *this;
      inner.part.name += isInsideLibrary ? "" : name.str();
      inner.part.offset += offset;
      return inner;
    }
  };

  uint64_t sizeOf(QualType type) const { return context.getTypeSizeInChars(type).getQuantity(); }

  HostPart& push(HostPart::Kind kind, const Position& at, uint64_t size) {
    HostPart& added = parts.emplace_back(at.part);
    added.kind = kind;
    added.size = size;
    return added;
  }

  void refuse(const Position& at, uint64_t size, const Twine& reason,
              HostPart::Kind kind = HostPart::Refused) {
    HostPart& added = push(kind, at, size);
    added.reason = reason.str();
    const TypeDescription bytes = describeType(owner.sema, bytesType(size), "", where);
    if (core::result<core::parameter> whole = core::describe_parameter(bytes.layout, ""))
      added.leaves = std::move(whole->leaves);
  }

  void addWhole(QualType type, const Position& at, HostPart::Kind kind = HostPart::Data) {
    const TypeDescription described = describeType(owner.sema, type, "", where);
    if (!described.objections.empty())
      return refuse(at, sizeOf(type), described.objections.front().reason);
    core::result<core::parameter> whole = core::describe_parameter(described.layout, "");
    if (!whole)
      return refuse(at, sizeOf(type), whole.error().message);
    push(kind, at, sizeOf(type)).leaves = std::move(whole->leaves);
  }

  QualType bytesType(uint64_t size) const {
    return context.getConstantArrayType(context.CharTy, llvm::APInt(64, size), nullptr,
                                        ArraySizeModifier::Normal, 0);
  }

  /// A derived class may keep members there, which a cast reaches.
  void addTailPadding(QualType type) {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (!record || record->getNumVBases() != 0 || record->isEffectivelyFinal())
      return;
    const uint64_t used =
        record->isEmpty() ? 0 : context.getASTRecordLayout(record).getDataSize().getQuantity();
    if (used < sizeOf(type))
      addWhole(bytesType(sizeOf(type) - used), Position().member("", used));
  }

  void addReference(QualType target, const Position& at) {
    constexpr uint64_t size = sizeof(void*);
    if (at.mayBeUnset)
      return refuse(at, size, "it is a reference inside a std::optional");
    if (target->isFunctionType())
      return refuse(at, size, "it refers to a function of the host");
    const uint32_t position = owner.positionOf(target);
    push(HostPart::Reference, at, size).target = position;
  }

  void add(QualType type, const Position& at) {
    if (type->isReferenceType())
      return addReference(type.getNonReferenceType(), at);
    if (const ConstantArrayType* array = context.getAsConstantArrayType(type))
      return addArray(type, *array, at);
    if (type->isIncompleteArrayType() || type->isVariableArrayType()) {
      push(HostPart::Refused, at, 1).reason = "its length is unknown; use a kiln::device_array";
      return;
    }
    if (const CXXRecordDecl* record = type->getAsCXXRecordDecl())
      return addClass(type, *record, at);
    if (type->isPointerType() && at.ownsMemory)
      return addWhole(context.getUIntPtrType(), at, HostPart::Owning);
    addWhole(type, at);
  }

  void addArray(QualType type, const ConstantArrayType& array, Position at) {
    const uint64_t count = array.getZExtSize();
    const QualType element = array.getElementType();
    if (count == 0)
      return;
    if (!at.part.isInArray()) {
      at.part.arrayBegin = at.part.offset;
      at.part.arrayEnd = at.part.offset + sizeOf(type);
    }
    if (element.isTriviallyCopyableType(context))
      return addWhole(type, at);
    if (count > maxSplitElements)
      return refuse(at, sizeOf(type),
                    "it has more than " + Twine(maxSplitElements) + " elements that own something");
    for (uint64_t i = 0; i < count; ++i)
      add(element, at.member("[" + Twine(i) + "]", i * sizeOf(element)));
  }

  void addClass(QualType type, const CXXRecordDecl& record, Position at) {
    const StringRef name = standardName(&record);
    const auto firstArgument = [&] {
      return cast<ClassTemplateSpecializationDecl>(record).getTemplateArgs()[0].getAsType();
    };
    if (isKilnDecl(record, "view") || (record.isUnion() && !at.ownsMemory))
      return addWhole(type, at);
    if (record.isUnion()) // such as a short string's characters
      return refuse(at, sizeOf(type), "it keeps its contents in the host's memory");
    if (name == "function")
      return refuse(at, sizeOf(type), "a std::function calls code of the host");
    if (name == "reference_wrapper")
      return addReference(firstArgument(), at);
    if (name == "optional") {
      at.mayBeUnset = true;
      add(firstArgument(), at);
      return addWhole(context.BoolTy, at.member("", sizeOf(firstArgument())));
    }
    at.ownsMemory |= ownsHostMemory(record);
    at.isInsideLibrary |= !name.empty() || isInKilnNamespace(record);
    if (record.isDynamicClass() && !context.getASTRecordLayout(&record).getPrimaryBase())
      refuse(at, sizeof(void*),
             "its virtual table is the host's; call the function by its qualified name, or make "
             "the object with kiln::make_on_device",
             HostPart::Table);
    addMembers(record, at);
  }

  void addMembers(const CXXRecordDecl& record, const Position& at) {
    const ASTRecordLayout& layout = context.getASTRecordLayout(&record);
    // Only the virtual table says where a virtual base is, unless the class is final.
    if (record.isEffectivelyFinal())
      for (const CXXBaseSpecifier& base : record.vbases())
        add(base.getType(),
            at.member(
                "",
                layout.getVBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity()));
    for (const CXXBaseSpecifier& base : record.bases())
      if (!base.isVirtual())
        add(base.getType(),
            at.member(
                "", layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity()));
    uint64_t bitFieldsEnd = 0;
    for (const FieldDecl* field : record.fields()) {
      const uint64_t bits = layout.getFieldOffset(field->getFieldIndex());
      const std::string name = "." + nameOfMember(*field);
      if (field->isZeroSize(context))
        continue;
      if (field->isBitField()) {
        const uint64_t first = std::max(bits / 8, bitFieldsEnd);
        bitFieldsEnd = llvm::divideCeil(bits + field->getBitWidthValue(), 8);
        if (first < bitFieldsEnd)
          addWhole(bytesType(bitFieldsEnd - first), at.member(name, first));
      } else if (capturesThisByPointer(*field)) {
        addReference(field->getType()->getPointeeType(), at.member("", bits / 8));
      } else {
        add(field->getType(), at.member(name, bits / 8));
      }
    }
  }

  ReferenceDescriber& owner;
  ASTContext& context;
  SourceLocation where;
  std::vector<HostPart> parts;
};

uint32_t ReferenceDescriber::positionOf(QualType type) {
  type = type.getCanonicalType().getUnqualifiedType();
  if (!llvm::is_contained(known, type))
    known.push_back(type);
  return llvm::find(known, type) - known.begin();
}

void ReferenceDescriber::add(uint32_t parameter, const FoundReference& found,
                             SourceLocation where) {
  table.roots.push_back({parameter, found.offset, positionOf(found.target), found.name});
  // Taking a type apart may make others known.
  while (table.types.size() < known.size())
    table.types.push_back(Splitter(*this, where).split(known[table.types.size()]));
}

} // namespace kiln
