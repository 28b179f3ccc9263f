// The data model of each kind of type.
#include "core/packing/data_model.hpp"
#include "core/packing/object_layout.hpp"
#include "core/support/text.hpp"

#include <algorithm>

namespace kiln::core {
namespace {

form primitive_form(primitive kind, std::uint64_t offset, leaf_role role = leaf_role::value) {
  // In the order of `primitive`.
  constexpr std::pair<const char*, std::uint64_t> facts[] = {
      {"i8", 1}, {"i16", 2}, {"i32", 4}, {"i64", 8}, {"float", 4}, {"double", 8}, {"ptr", 8}};
  const auto [spelling, size] = facts[static_cast<std::size_t>(kind)];
  leaf part;
  part.type = kind;
  part.role = role;
  part.size = part.alignment = size;
  part.object_offset = part.is_stored() ? offset : 0;
  return {spelling, std::move(part)};
}

form bytes_form(std::string spelling, type whole, std::uint64_t offset) {
  if (whole.size() == 0)
    return {std::move(spelling)};
  leaf part;
  part.size = whole.size();
  part.alignment = whole.alignment();
  part.object_offset = offset;
  return {std::move(spelling), std::move(part)};
}

std::string sequence_spelling(std::uint64_t count, std::string_view element) {
  return "[" + std::to_string(count) + " x " + std::string(element) + "]";
}

form labelled(std::string label, form member) {
  member.label = std::move(label);
  return member;
}

/// Members that are all alike, and spelt `element`, make an LLVM array; others a struct.
form aggregate(std::vector<form> members, form_kind kind, std::string_view element = {}) {
  std::string spelling;
  if (kind == form_kind::argument)
    spelling = "(" + join(members, std::mem_fn(&form::spelling)) + ")";
  else if (element.empty())
    spelling = "{" + join(members, std::mem_fn(&form::spelling)) + "}";
  else
    spelling = sequence_spelling(members.size(), element);
  return {std::move(spelling), std::nullopt, std::move(members)};
}

form member_form(const object_layout& member, std::uint64_t base, form_kind kind) {
  return model_of(member.type.kind())(member, base + member.offset, kind);
}

/// An aggregate is returned as it lies in memory.
form_kind kind_of_members(form_kind whole) {
  return whole == form_kind::returned ? form_kind::data : whole;
}

template <primitive Kind>
form primitive_model(const object_layout& /*object*/, std::uint64_t base, form_kind /*kind*/) {
  return primitive_form(Kind, base);
}

form boolean_model(const object_layout& /*object*/, std::uint64_t base, form_kind kind) {
  form made = primitive_form(primitive::i8, base);
  if (kind == form_kind::value)
    made.spelling = "i1";
  return made;
}

form wide_integer_model(const object_layout& object, std::uint64_t base, form_kind /*kind*/) {
  return bytes_form("i128", object.type, base);
}

form bytes_model(const object_layout& object, std::uint64_t base, form_kind /*kind*/) {
  const std::uint64_t size = object.type.size();
  return bytes_form(object.type.kind() == type_kind::unichars ? sequence_spelling(size / 4, "i32")
                                                              : sequence_spelling(size, "i8"),
                    object.type, base);
}

template <primitive Part>
form complex_model(const object_layout& object, std::uint64_t base, form_kind kind) {
  return aggregate({labelled("real", primitive_form(Part, base)),
                    labelled("imag", primitive_form(Part, base + object.type.size() / 2))},
                   kind);
}

form empty_model(const object_layout& /*object*/, std::uint64_t /*base*/, form_kind kind) {
  return aggregate({}, kind);
}

form none_model(const object_layout& /*object*/, std::uint64_t base, form_kind /*kind*/) {
  return primitive_form(primitive::ptr, base, leaf_role::null);
}

form enumeration_model(const object_layout& object, std::uint64_t base, form_kind kind) {
  return member_form({object.type.element()}, base, kind);
}

form record_model(const object_layout& object, std::uint64_t base, form_kind kind) {
  return kind == form_kind::data ? bytes_model(object, base, kind)
                                 : primitive_form(primitive::ptr, base);
}

form array_model(const object_layout& object, std::uint64_t base, form_kind kind) {
  const std::uint64_t rank = object.type.rank();
  const auto dimensions = [&](std::uint64_t first, leaf_role role) {
    std::vector<form> each;
    each.reserve(rank);
    for (std::uint64_t d = 0; d < rank; ++d)
      each.push_back(primitive_form(primitive::i64, first + 8 * d, role));
    return aggregate(std::move(each), kind, "i64");
  };
  form item_size = primitive_form(primitive::i64, 0, leaf_role::item_size);
  if (item_size.part)
    item_size.part->constant = object.type.element().size();
  return aggregate({labelled("meminfo", primitive_form(primitive::ptr, 0, leaf_role::null)),
                    labelled("parent", primitive_form(primitive::ptr, 0, leaf_role::null)),
                    labelled("nitems", primitive_form(primitive::i64, 0, leaf_role::item_count)),
                    labelled("itemsize", std::move(item_size)),
                    labelled("data", primitive_form(primitive::ptr, base, leaf_role::data)),
                    labelled("shape", dimensions(base + 8, leaf_role::extent)),
                    labelled("strides", dimensions(base + 8 + 8 * rank, leaf_role::stride))},
                   kind);
}

std::uint32_t count_parts(const form& whole) {
  std::uint32_t count = whole.part ? 1 : 0;
  for (const form& member : whole.members)
    count += count_parts(member);
  return count;
}

form optional_model(const object_layout& object, std::uint64_t base, form_kind kind) {
  const std::vector<object_layout> members = with_members(object, kind).members;
  form payload = member_form(members[0], base, kind);
  // A function says through its status that it returned none.
  if (kind == form_kind::returned)
    return payload;
  form flag = member_form(members[1], base, kind);
  if (flag.part)
    flag.part->payload_leaves = count_parts(payload);
  return aggregate({labelled("value", std::move(payload)), labelled("has_value", std::move(flag))},
                   kind);
}

form tuple_model(const object_layout& object, std::uint64_t base, form_kind kind) {
  const std::span<const type> types = object.type.members();
  const bool is_uniform =
      !types.empty() && std::ranges::adjacent_find(types, std::not_equal_to()) == types.end();
  const bool keeps_kind =
      is_uniform && (types[0].kind() == type_kind::record || types[0].kind() == type_kind::tuple);
  std::vector<form> members;
  const object_layout whole = with_members(object, kind);
  members.reserve(whole.members.size());
  for (const object_layout& member : whole.members)
    members.push_back(member_form(member, base, keeps_kind ? kind : kind_of_members(kind)));
  const std::string element = is_uniform ? members[0].spelling : "";
  return aggregate(std::move(members), kind, element);
}

form structure_model(const object_layout& object, std::uint64_t base, form_kind kind) {
  if (travels_as_bytes(object.type))
    return bytes_model(object, base, kind);
  std::vector<form> members;
  for (const field& member : object.type.fields())
    members.push_back(labelled(
        member.name, member_form(field_layout(object, member), base, kind_of_members(kind))));
  return aggregate(std::move(members), kind);
}

form nested_form(const object_layout& element, std::span<const std::uint64_t> shape,
                 std::uint64_t base, std::uint64_t bytes, form_kind kind) {
  if (shape.empty())
    return member_form(element, base, kind_of_members(kind));
  const std::uint64_t stride = bytes / shape[0];
  std::vector<form> members;
  members.reserve(shape[0]);
  for (std::uint64_t i = 0; i < shape[0]; ++i)
    members.push_back(nested_form(element, shape.subspan(1), base + i * stride, stride, kind));
  const std::string each = members[0].spelling;
  return aggregate(std::move(members), kind, each);
}

form nested_array_model(const object_layout& object, std::uint64_t base, form_kind kind) {
  if (count_leaves(object.type) == 0)
    return aggregate({}, kind);
  if (travels_as_bytes(object.type))
    return bytes_model(object, base, kind);
  object_layout element =
      object.members.empty() ? object_layout{object.type.element()} : object.members[0];
  element.type = held_in_place(element.type);
  const std::uint64_t stride = element.size ? element.size : element.type.size();
  return nested_form(element, object.type.shape(), base, stride * count_items(object.type), kind);
}

} // namespace

data_model model_of(type_kind kind) {
  using enum type_kind;
  switch (kind) {
  case boolean:
    return boolean_model;
  case int8:
  case uint8:
  case float8_e4m3:
  case float8_e5m2:
    return primitive_model<primitive::i8>;
  case int16:
  case uint16:
  case float16:
  case bfloat16:
    return primitive_model<primitive::i16>;
  case int32:
  case uint32:
    return primitive_model<primitive::i32>;
  case int64:
  case uint64:
  case datetime:
  case timedelta:
    return primitive_model<primitive::i64>;
  case int128:
  case uint128:
    return wide_integer_model;
  case float32:
    return primitive_model<primitive::f32>;
  case float64:
    return primitive_model<primitive::f64>;
  case complex64:
    return complex_model<primitive::f32>;
  case complex128:
    return complex_model<primitive::f64>;
  case pointer:
  case pyobject:
    return primitive_model<primitive::ptr>;
  case none:
    return none_model;
  case chars:
  case unichars:
  case opaque:
    return bytes_model;
  case enumeration:
    return enumeration_model;
  case array:
    return array_model;
  case optional:
    return optional_model;
  case tuple:
    return tuple_model;
  case nested_array:
    return nested_array_model;
  case record:
    return record_model;
  case structure:
    return structure_model;
  case void_type:
  case omitted:
    break;
  }
  return empty_model;
}

} // namespace kiln::core
