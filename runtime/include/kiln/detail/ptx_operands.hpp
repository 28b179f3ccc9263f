// What is behind `kiln::ptx`: the registers of each type, and the call that the plugin replaces.
#pragma once

#include <kiln/detail/abi.hpp>
#include <kiln/detail/config.hpp>
#include <kiln/detail/ptx_layout.hpp>
#include <kiln/detail/sequence.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

extern "C" {
/// After the text come each argument's `ptx_shape`, then each one's constant, then each address.
KILN_DETAIL_NEEDS_PLUGIN void __kiln_ptx(const char* text, ...) noexcept;
KILN_DETAIL_NEEDS_PLUGIN int __kiln_target_sm() noexcept;
KILN_DETAIL_NEEDS_PLUGIN int __kiln_target_is_exact() noexcept;
KILN_DETAIL_NEEDS_PLUGIN std::uint32_t __kiln_shared_address(const volatile void* generic) noexcept;
}

namespace kiln::detail {

template <ptx_role Role, class T>
struct ptx_written {
  T* object;
};
template <auto Value>
struct ptx_immediate {};
template <ptx_effects Effects>
struct ptx_stated {};

template <class T>
consteval ptx_register ptx_register_of() {
  constexpr bool is_wide = std::is_same_v<T, __int128_t> || std::is_same_v<T, __uint128_t>;
  if (std::is_same_v<T, bool>)
    return ptx_register::predicate;
  if (std::is_same_v<T, float> || std::is_same_v<T, double>)
    return ptx_register::floating;
  if (std::is_pointer_v<T>)
    return ptx_register::address;
  return std::is_trivially_copyable_v<T> &&
                 (sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8 || is_wide)
             ? ptx_register::bits
             : ptx_register::none;
}

template <class T>
consteval ptx_shape ptx_shape_of(ptx_role role) {
  using element = std::remove_cv_t<std::remove_all_extents_t<T>>;
  constexpr std::size_t bytes = sizeof(element); // NOLINT(bugprone-sizeof-expression)
  return {role, ptx_register_of<element>(), static_cast<std::uint8_t>(bytes),
          static_cast<std::uint8_t>(alignof(element)),
          static_cast<std::uint32_t>(std::is_array_v<T> ? sizeof(T) / bytes : 0)};
}

template <class T>
consteval std::int64_t ptx_bits_of(T value) {
  if constexpr (std::is_same_v<T, float>)
    return __builtin_bit_cast(std::uint32_t, value);
  else if constexpr (std::is_same_v<T, double>)
    return __builtin_bit_cast(std::int64_t, value);
  else
    return static_cast<std::int64_t>(value);
}

template <class T>
struct ptx_argument {
  static constexpr ptx_shape shape = ptx_shape_of<T>(ptx_role::in);
  static constexpr std::int64_t constant = 0;
};
template <ptx_role Role, class T>
struct ptx_argument<ptx_written<Role, T>> {
  static constexpr ptx_shape shape = ptx_shape_of<T>(Role);
  static constexpr std::int64_t constant = 0;
};
template <auto Value>
struct ptx_argument<ptx_immediate<Value>> {
  static constexpr ptx_shape shape = {
      ptx_role::immediate,
      std::is_floating_point_v<decltype(Value)> ? ptx_register::floating : ptx_register::bits,
      sizeof(decltype(Value)), 1, 0};
  static constexpr std::int64_t constant = ptx_bits_of(Value);
};
template <ptx_effects Effects>
struct ptx_argument<ptx_stated<Effects>> {
  static constexpr ptx_shape shape = {ptx_role::effects, ptx_register::bits, 1, 1, 0};
  static constexpr std::int64_t constant = static_cast<std::int64_t>(Effects);
};

template <class T>
inline constexpr auto ptx_code = __builtin_bit_cast(std::uint64_t, ptx_argument<T>::shape);

template <class... Types>
inline constexpr bool ptx_fit_registers =
    ((ptx_argument<std::remove_cv_t<Types>>::shape.kind != ptx_register::none) && ...);

template <class T>
concept ptx_constant = std::is_same_v<T, float> || std::is_same_v<T, double> ||
                       ((std::is_integral_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8);

template <class T>
KILN_DETAIL_INLINE const volatile void* ptx_address(const T& input) noexcept {
  return __builtin_addressof(input);
}
template <ptx_role Role, class T>
KILN_DETAIL_INLINE const volatile void* ptx_address(const ptx_written<Role, T>& output) noexcept {
  return output.object;
}

/// The type of a result. For one that is refused, another that causes no further error.
template <class T>
using ptx_held =
    std::conditional_t<std::is_void_v<T>, int, std::remove_cv_t<std::remove_all_extents_t<T>>>;

/// `T` need not have a default constructor.
template <int Position, class T>
struct ptx_result {
  KILN_DETAIL_INLINE ptx_result() noexcept {}
  union {
    T value;
  };
};

template <class Positions, class... Types>
struct ptx_results;
template <int... Positions, class... Types>
struct ptx_results<sequence<Positions...>, Types...> : ptx_result<Positions, Types>... {
  template <std::size_t Position>
  KILN_DETAIL_INLINE auto get() const noexcept {
    return pick<static_cast<int>(Position)>(*this);
  }

  template <auto Text, class... Arguments>
  KILN_DETAIL_INLINE void run([[maybe_unused]] const Arguments&... arguments) noexcept {
#if KILN_DETAIL_HAS_PLUGIN
    __kiln_ptx(Text.characters, ptx_code<ptx_written<ptx_role::out, Types>>...,
               ptx_code<Arguments>..., ptx_argument<Types>::constant...,
               ptx_argument<Arguments>::constant...,
               __builtin_addressof(static_cast<ptx_result<Positions, Types>*>(this)->value)...,
               detail::ptx_address(arguments)...);
#else
    kiln_outside_kernel("inline PTX", "");
#endif
  }

private:
  template <int Position, class T>
  KILN_DETAIL_INLINE static T pick(const ptx_result<Position, T>& result) noexcept {
    return result.value;
  }
};

} // namespace kiln::detail

// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings ask for these
template <class Positions, class... Types>
struct std::tuple_size<kiln::detail::ptx_results<Positions, Types...>>
    : std::integral_constant<std::size_t, sizeof...(Types)> {};

template <std::size_t Position, class Positions, class... Types>
struct std::tuple_element<Position, kiln::detail::ptx_results<Positions, Types...>> {
  using type = decltype(kiln::detail::ptx_results<Positions, Types...>().template get<Position>());
};
// NOLINTEND(bugprone-std-namespace-modification)
