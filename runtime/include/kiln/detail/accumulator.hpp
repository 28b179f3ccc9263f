// The type in which elements are combined.
#pragma once

#include <kiln/half.hpp>

namespace kiln::detail {

/// The type of `init`, unless that would drop the fraction or the upper bits of an element.
template <class Element, class Init>
constexpr auto* accumulator_tag() {
  if constexpr (builtin_number<Element> && builtin_number<Init>)
    return static_cast<std::common_type_t<Element, Init>*>(nullptr);
  else if constexpr (any_float8<Element> && builtin_number<Init>)
    return static_cast<std::common_type_t<float, Init>*>(nullptr);
  else if constexpr (builtin_number<Init> && !(half<Element> && std::is_floating_point_v<Init>) &&
                     !std::is_same_v<Element, Init> && std::is_constructible_v<Element, Init>)
    return static_cast<Element*>(nullptr);
  else
    return static_cast<Init*>(nullptr);
}

template <class Element, class Init>
using accumulator_of = std::remove_pointer_t<decltype(accumulator_tag<Element, Init>())>;

} // namespace kiln::detail
