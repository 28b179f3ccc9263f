// How a value of the user's type crosses from a launch into a kernel.
#pragma once

#include <kiln/detail/config.hpp>

#include <type_traits>

namespace kiln {

/// Specialise this to pass a `T` as something else:
///
///   static U pack(T& value);   // at the launch; take `const T&` too, or instead, as fits
///   static T unpack(U packed); // in the kernel; needed only if a parameter has the type `T`
///
/// A type without a model crosses as itself, member by member.
template <class T>
struct data_model {};

namespace detail {

template <class T>
concept has_model = requires(T& value) { data_model<std::remove_cv_t<T>>::pack(value); };

template <class T>
struct argument_of {
  using type = std::remove_cv_t<T>;
};
template <has_model T>
struct argument_of<T> {
  using type = decltype(data_model<std::remove_cv_t<T>>::pack(std::declval<T&>()));
};

/// The form in which a `T` crosses.
template <class T>
using argument_t = typename argument_of<std::remove_reference_t<T>>::type;

} // namespace detail

} // namespace kiln
