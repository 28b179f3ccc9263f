// What is behind the nine functions of <kiln/cache.hpp>.
#pragma once

#include <kiln/detail/cache_operator.hpp>
#include <kiln/detail/tuple_like.hpp>
#include <kiln/view.hpp>

#include <cstddef>

namespace kiln::detail {

// Plain copies on the host and on the CPU back end. For the GPU the plugin replaces their calls.
extern "C" {
inline void __kiln_cached_load(cache_operator /*how*/, const void* memory, void* value,
                               std::size_t size, std::size_t /*alignment*/) noexcept {
  __builtin_memcpy(value, memory, size);
}
inline void __kiln_cached_store(cache_operator /*how*/, void* memory, const void* value,
                                std::size_t size, std::size_t /*alignment*/) noexcept {
  __builtin_memcpy(memory, value, size);
}
}

inline constexpr std::size_t max_cached_bytes = 32;

template <class T>
concept cacheable =
    std::is_trivially_copyable_v<T> && !std::is_array_v<T> && !std::is_volatile_v<T> &&
    !std::is_same_v<const T, const long double> && sizeof(T) <= max_cached_bytes;

template <class Target>
struct cache_target {
  using element = char;
  static constexpr int rank = -1;
};
template <class T>
struct cache_target<T*> {
  using element = T;
  static constexpr int rank = 1;
};
template <class T, int Rank, class Layout>
struct cache_target<view<T, Rank, Layout>> {
  using element = T;
  static constexpr int rank = Rank;
};

template <class Tuple, int... Positions>
consteval bool holds_integers(sequence<Positions...> /*all*/) {
  return requires(Tuple tuple) {
    requires(integer<std::remove_cvref_t<decltype(get<Positions>(tuple))>> && ...);
  };
}

template <class Index>
consteval bool is_index() {
  if constexpr (tuple_like<Index>)
    return holds_integers<Index>(make_sequence<tuple_length<Index>>{});
  else
    return integer<Index>;
}

enum class cache_fault : std::uint8_t {
  none,
  target,
  element,
  read_only,
  tuple_on_pointer,
  index_type,
  index_count,
  value,
};

/// The first rule that a call breaks. A store's last argument is its value.
template <bool IsStore, class Target, class... Arguments>
consteval cache_fault fault_of() {
  using element = typename cache_target<Target>::element;
  constexpr int indices = int{sizeof...(Arguments)} - IsStore;
  const bool is_tuple[] = {tuple_like<Arguments>..., false};
  const bool is_integer[] = {is_index<Arguments>()..., false};
  const int counts[] = {(tuple_like<Arguments> ? tuple_length<Arguments> : 1)..., 0};
  const bool converts[] = {false, (std::is_convertible_v<Arguments, element> ||
                                   (std::is_class_v<Arguments> && !std::is_aggregate_v<element> &&
                                    std::is_constructible_v<element, Arguments>))...};

  if (cache_target<Target>::rank < 0)
    return cache_fault::target;
  if (!cacheable<element>)
    return cache_fault::element;
  if (IsStore && std::is_const_v<element>)
    return cache_fault::read_only;
  for (int i = 0; i < indices; ++i) {
    if (is_tuple[i] && std::is_pointer_v<Target>)
      return cache_fault::tuple_on_pointer;
    if (!is_integer[i] || (is_tuple[i] && indices > 1))
      return cache_fault::index_type;
  }
  if (indices < 0 || (indices == 1 ? counts[0] : indices) != cache_target<Target>::rank)
    return cache_fault::index_count;
  return !IsStore || converts[sizeof...(Arguments)] ? cache_fault::none : cache_fault::value;
}

template <bool IsStore, class... Types>
inline constexpr cache_fault cache_fault_of = fault_of<IsStore, Types...>();

template <int Position, class First, class... Rest>
KILN_DETAIL_INLINE const auto& nth(const First& first, const Rest&... rest) noexcept {
  if constexpr (Position == 0)
    return first;
  else
    return detail::nth<Position - 1>(rest...);
}

/// The index along `Axis`; a negative one counts from the end.
template <int Axis, class... Arguments>
KILN_DETAIL_INLINE index_t wrapped_index(index_t extent, const Arguments&... arguments) noexcept {
  const auto& first = detail::nth<0>(arguments...);
  if constexpr (tuple_like<std::remove_cvref_t<decltype(first)>>) {
    return detail::wrapped_index<0>(extent, get<Axis>(first));
  } else {
    const auto index = static_cast<index_t>(detail::nth<Axis>(arguments...));
    return index < 0 ? index + extent : index;
  }
}

template <class Target, int... Axes, class... Arguments>
KILN_DETAIL_INLINE auto* cached_address(const Target& target, sequence<Axes...>,
                                        const Arguments&... arguments) noexcept {
  if constexpr (std::is_pointer_v<Target>)
    return target + detail::nth<0>(arguments...);
  else
    return __builtin_addressof(
        target(detail::wrapped_index<Axes>(target.shape(Axes), arguments...)...));
}

template <bool IsStore, cache_operator How>
struct cached_access {
  // Unlike a `static_assert`, `diagnose_if` reports at the user's line.
  // clang-format off
  template <class Target, class... Arguments, cache_fault Fault = cache_fault_of<IsStore, Target, Arguments...>>
  KILN_DETAIL_INLINE auto operator()(Target target, Arguments... arguments) const noexcept
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgcc-compat"
    __attribute__((diagnose_if(Fault == cache_fault::target, "a cache operator takes a kiln::view or a pointer first", "error")))
    __attribute__((diagnose_if(Fault == cache_fault::element, "unsupported element type: a cache operator takes a number or a plain struct of up to 32 bytes, and nothing volatile or long double", "error")))
    __attribute__((diagnose_if(Fault == cache_fault::read_only, "a cache operator cannot store to a const element", "error")))
    __attribute__((diagnose_if(Fault == cache_fault::tuple_on_pointer, "a pointer takes one integer index, not a tuple", "error")))
    __attribute__((diagnose_if(Fault == cache_fault::index_type, "each index of a cache operator must be an integer", "error")))
    __attribute__((diagnose_if(Fault == cache_fault::index_count, "wrong number of indices: a view takes one index for each dimension, and a pointer takes one; a store's value comes last", "error")))
    __attribute__((diagnose_if(Fault == cache_fault::value, "the stored value does not convert to the element type", "error")))
#pragma clang diagnostic pop
#endif
  // clang-format on
  {
#ifndef __clang__
    static_assert(Fault == cache_fault::none, "the arguments do not fit this cache operator");
#endif
    using element = std::remove_cv_t<typename cache_target<Target>::element>;
    if constexpr (Fault == cache_fault::none) {
      auto* const address =
          detail::cached_address(target, make_sequence<cache_target<Target>::rank>{}, arguments...);
      if constexpr (IsStore) {
        const auto value =
            static_cast<element>(detail::nth<sizeof...(Arguments) - 1>(arguments...));
        __kiln_cached_store(How, address, __builtin_addressof(value), sizeof(element),
                            alignof(element));
      } else {
        alignas(element) unsigned char bytes[sizeof(element)];
        __kiln_cached_load(How, address, bytes, sizeof(element), alignof(element));
        return __builtin_bit_cast(element, bytes);
      }
    } else if constexpr (!IsStore) {
      // The call has been refused; this keeps what is done with its result from being refused too.
      using result = std::conditional_t<std::is_copy_constructible_v<element>, element, int>;
      result* const none = nullptr;
      return *none;
    }
  }
};

} // namespace kiln::detail
