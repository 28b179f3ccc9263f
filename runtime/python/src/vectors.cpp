#include "vectors.hpp"

#include <algorithm>

namespace kiln::python {
namespace {

/// The one type of number that fills `whole` without gaps, or `void`.
type number_in(type whole) {
  switch (whole.kind()) {
  case type_kind::boolean:
  case type_kind::signed_integer:
  case type_kind::unsigned_integer:
  case type_kind::floating:
  case type_kind::complex:
    return whole;
  case type_kind::nested_array:
    return number_in(whole.element());
  case type_kind::record: {
    if (whole.member_count() == 0)
      return {};
    const type number = number_in(whole.member(0).type);
    std::size_t filled = 0;
    for (std::size_t i = 0; i < whole.member_count(); ++i) {
      const type member = whole.member(i).type;
      filled += number_in(member) == number ? member.size() : 0;
    }
    return filled == whole.size() ? number : type();
  }
  default:
    return {};
  }
}

/// A type does not say whether it has an `alignas`, so this assumes that it is as CUDA's vectors.
void require_aligned(const array_ref& vectors) {
  constexpr std::uintptr_t widest_access = 16;
  const std::uintptr_t size = vectors.element.size();
  const std::uintptr_t alignment = std::min(size & -size, widest_access);
  auto bits = reinterpret_cast<std::uintptr_t>(vectors.data);
  for (std::size_t d = 0; d < vectors.rank; ++d)
    bits |= vectors.shape[d] > 1 ? static_cast<std::uintptr_t>(vectors.byte_strides[d]) : 0;
  if (bits % alignment != 0 && !vectors.empty())
    refuse("the rows stand for vectors, so each must be aligned to " + std::to_string(alignment) +
           " bytes; pass a copy in C order");
}

} // namespace

bool holds_vectors(type parameter) {
  return (parameter.kind() == type_kind::array || parameter.kind() == type_kind::pointer) &&
         parameter.element().kind() == type_kind::record &&
         number_in(parameter.element()) != type();
}

void fold_last_axis(array_ref& given, std::span<const type> parameters) {
  if (given.rank == 0)
    return;
  const std::size_t last = given.rank - 1;
  const auto number_bytes = static_cast<index_t>(given.element.size());
  for (const type parameter : parameters) {
    const type vector = parameter.element();
    if (number_in(vector) != given.element ||
        given.shape[last] != static_cast<index_t>(vector.size()) / number_bytes ||
        (parameter.kind() == type_kind::array && parameter.rank() != static_cast<int>(last)))
      continue;
    if (given.shape[last] > 1 && given.byte_strides[last] != number_bytes && !given.empty())
      refuse("the last axis stands for the members of a vector, so it must be contiguous; pass a "
             "copy in C order");
    given.element = vector;
    given.rank = last;
    require_aligned(given);
    return;
  }
}

} // namespace kiln::python
