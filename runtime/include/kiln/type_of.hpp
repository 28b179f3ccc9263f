// From a C++ type to its `kiln::type`.
#pragma once

#include <kiln/detail/describe.hpp>

namespace kiln {

/// The type of `T` as an array's element. A tuple or an optional is a record here, since its layout
/// matters.
template <class T>
KILN_DETAIL_INLINE type dtype_of() {
  return detail::describer<detail::parsed_with_plugin>::element<std::remove_cv_t<T>>();
}

/// The type of `T`, or of what its `data_model` makes of it. For a number or a plain struct this is
/// also its `dtype_of`.
template <class T>
KILN_DETAIL_INLINE type type_of() {
  using describer = detail::describer<detail::parsed_with_plugin>;
  using packed = detail::argument_t<T>;
  if constexpr (std::is_void_v<packed>)
    return {};
  else
    return describer::plain_type<packed>();
}

} // namespace kiln
