// Turns what a caller passes into the object that a kernel's parameter takes.
#pragma once

#include <kiln/any_array.hpp>
#include <kiln/half.hpp>
#include <kiln/host_argument.hpp>

namespace kiln::detail {

KILN_DETAIL_BEGIN_FIXED_LAYOUT
/// Which argument of which kernel, for a refusal to name.
struct argument_place {
  const void* kernel;
  std::size_t position;
};

struct number_format {
  enum : std::uint8_t {
    boolean,
    signed_integer,
    unsigned_integer,
    floating,
    brain_floating,
    e4m3,
    e5m2
  } kind;
  std::uint8_t size;
};
KILN_DETAIL_END_FIXED_LAYOUT

template <number T>
inline constexpr number_format format_of = {std::is_same_v<T, bool>       ? number_format::boolean
                                            : std::is_floating_point_v<T> ? number_format::floating
                                            : T(-1) < T(0) ? number_format::signed_integer
                                                           : number_format::unsigned_integer,
                                            sizeof(T)};
template <>
inline constexpr number_format format_of<float16> = {number_format::floating, 2};
template <>
inline constexpr number_format format_of<bfloat16> = {number_format::brain_floating, 2};
template <>
inline constexpr number_format format_of<float8_e4m3> = {number_format::e4m3, 1};
template <>
inline constexpr number_format format_of<float8_e5m2> = {number_format::e5m2, 1};

/// Refuses a value that does not survive.
KILN_DETAIL_API void convert_number(argument_place place, number_format from, const void* source,
                                    number_format to, void* target);

template <number To, number From>
To checked_number(From value, argument_place place) {
  if constexpr (!builtin_number<To> ? std::is_same_v<To, From> : requires { To{value}; }) {
    return value;
  } else if constexpr (any_float8<From>) { // An older libkiln would take its bits as an integer.
    return detail::checked_number<To>(static_cast<float>(value), place);
  } else if constexpr (std::is_same_v<From, long double>) {
    return detail::checked_number<To>(static_cast<double>(value), place);
  } else {
    To result{};
    detail::convert_number(place, format_of<From>, &value, format_of<To>, &result);
    return result;
  }
}

/// Why an array does not fit a view. The plugin words these, in this order.
enum class misfit : std::uint8_t { none, element_type, rank, constness, layout };

template <class Parameter, class Argument>
consteval misfit misfit_of() {
  using from = argument_t<Argument>;
  using to = argument_t<Parameter>;
  if constexpr (!is_view<from> || !is_view<to> || std::is_convertible_v<from, to> ||
                (!span_like<Parameter> && std::is_convertible_v<Argument&, Parameter>))
    return misfit::none;
  else if constexpr (!std::is_same_v<typename from::value_type, typename to::value_type>)
    return misfit::element_type;
  else if constexpr (from::rank != to::rank)
    return misfit::rank;
  else
    return std::is_const_v<typename from::element_type> &&
                   !std::is_const_v<typename to::element_type>
               ? misfit::constness
               : misfit::layout;
}

/// The plugin reads the answer from the result's type. It reports a misfit at the launch, where it
/// knows the parameter's name; one that it does not see must not compile either.
template <class Parameter, class Argument>
char (&misfit_probe())[static_cast<int>(misfit_of<Parameter, Argument>()) + 1];
__attribute__((error("an array in this call of kiln::launch differs from the kernel's parameter in "
                     "its element type, rank, constness or layout"))) void
misfit_array() noexcept;

template <class Parameter, class Argument>
argument_t<Parameter> make_argument(Argument& argument, argument_place place) {
  using packed = argument_t<Parameter>;
  using plain = std::remove_cv_t<Argument>;
  if constexpr (number<packed> && number<plain>) {
    return detail::checked_number<packed>(argument, place);
  } else if constexpr (number<packed> && std::is_enum_v<plain> && integer<plain>) {
    return detail::checked_number<packed>(+argument, place);
  } else if constexpr (has_model<Argument> && std::is_convertible_v<argument_t<Argument>, packed>) {
    return data_model<plain>::pack(argument);
  } else if constexpr (misfit_of<Parameter, Argument>() != misfit::none) {
    misfit_array();
    return {};
  } else if constexpr (is_view<packed> && std::is_same_v<argument_t<Argument>, any_view>) {
    return any_view(argument)
        .as<typename packed::element_type, packed::rank, typename packed::layout_type>();
  } else if constexpr (has_model<Parameter> && std::is_convertible_v<Argument&, Parameter> &&
                       !(span_like<Parameter> && is_view<plain>)) {
    static_assert(!span_like<Parameter> || span_like<plain> || has_model<Argument>,
                  "this argument of kiln::launch would become a span of the host's memory; pass it "
                  "as kiln::in, out or inout");
    Parameter converted = argument;
    return data_model<Parameter>::pack(converted);
  } else {
    static_assert(std::is_convertible_v<Argument&, packed>,
                  "this argument of kiln::launch does not convert to the kernel's parameter; host "
                  "memory is passed as kiln::in, out or inout");
    if constexpr (std::is_convertible_v<Argument&, packed>)
      return argument;
    else
      __builtin_unreachable();
  }
}

/// A host argument's copy on the device; any other argument as it is.
template <class Argument>
decltype(auto) staged(Argument& argument, transfer& staging, stream_ref on) {
  if constexpr (is_host_argument<std::remove_cv_t<Argument>>)
    return argument.stage(staging, on);
  else
    return argument;
}

} // namespace kiln::detail
