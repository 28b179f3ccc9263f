// What `[[kiln::vectorize]]` and `[[kiln::guvectorize]]` need. See docs/ufuncs.md.
#pragma once

#include <kiln/detail/plugin_interface.hpp>
#include <kiln/half.hpp>

#if KILN_DETAIL_HAS_PLUGIN
#include <kiln/detail/ufunc/fold.hpp>
#include <kiln/detail/ufunc/map.hpp>
#endif

namespace kiln {

namespace detail {

template <class Number>
struct identity_value {
  Number value;
};
struct reorderable_tag {};

} // namespace detail

/// In `[[kiln::vectorize(kiln::identity(0))]]`, what a reduction starts from. It also declares the
/// function `reorderable`.
template <class Number>
  requires detail::number<Number>
constexpr auto identity(Number value) noexcept {
  return detail::identity_value<std::conditional_t<detail::short_float<Number>, float, Number>>{
      value};
}

/// In `[[kiln::vectorize(kiln::reorderable)]]`: the function is associative and commutative.
inline constexpr detail::reorderable_tag reorderable{};

/// NumPy's times, in whatever unit a call has. A loop gets all its times in one unit.
struct datetime64 {
  std::int64_t count; ///< since 1970
};
struct timedelta64 {
  std::int64_t count;
};

/// As a `count`, NumPy's NaT.
inline constexpr std::int64_t not_a_time = INT64_MIN;

} // namespace kiln
