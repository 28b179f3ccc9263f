// Short vectors, aligned as CUDA's are, so that one instruction loads or stores one.
#pragma once

#include <kiln/detail/sequence.hpp>
#include <kiln/half.hpp>

#include <cstddef>

namespace kiln {

/// An aggregate. Up to four elements are the members `x`, `y`, `z` and `w`; 8 or 16 are indexed.
template <class T, int Count>
struct alignas(T) alignas(Count * sizeof(T) == 8 ? 8 : 16) vec {
  static_assert(Count == 8 || Count == 16, "a kiln::vec has 1, 2, 3, 4, 8 or 16 elements");

  KILN_DETAIL_INLINE constexpr T& operator[](std::ptrdiff_t i) noexcept { return elements[i]; }
  KILN_DETAIL_INLINE constexpr const T& operator[](std::ptrdiff_t i) const noexcept {
    return elements[i];
  }

  T elements[Count];
};
template <class T>
struct vec<T, 1> {
  T x;
};
template <class T>
struct alignas(2 * sizeof(T)) vec<T, 2> {
  T x, y;
};
template <class T>
struct vec<T, 3> {
  T x, y, z;
};
template <class T>
struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) vec<T, 4> {
  T x, y, z, w;
};

namespace detail {

/// Not by `operator[]`, whose reference has lost the alignment that joins the loads.
template <class Vec, class Function, int... Is>
KILN_DETAIL_INLINE constexpr auto spread_indexed(const Vec& v, Function function,
                                                 sequence<Is...> /*indices*/) {
  return function(v.elements[Is]...);
}

/// Calls `function` with the elements.
template <class T, int Count, class Function>
KILN_DETAIL_INLINE constexpr auto spread(const vec<T, Count>& v, Function function) {
  if constexpr (Count == 1)
    return function(v.x);
  else if constexpr (Count == 2)
    return function(v.x, v.y);
  else if constexpr (Count == 3)
    return function(v.x, v.y, v.z);
  else if constexpr (Count == 4)
    return function(v.x, v.y, v.z, v.w);
  else
    return detail::spread_indexed(v, function, make_sequence<Count>{});
}

} // namespace detail

#define KILN_DETAIL_VEC_OPERATOR(OPERATOR)                                                         \
  template <class T, int Count>                                                                    \
  constexpr vec<T, Count> operator OPERATOR(const vec<T, Count>& a, const vec<T, Count>& b) {      \
    return detail::spread(a, [&](auto... left) {                                                   \
      return detail::spread(b, [&](auto... right) {                                                \
        return vec<T, Count>{static_cast<T>(left OPERATOR right)...};                              \
      });                                                                                          \
    });                                                                                            \
  }                                                                                                \
  template <class T, int Count>                                                                    \
  constexpr vec<T, Count> operator OPERATOR(const vec<T, Count>& a, std::type_identity_t<T> b) {   \
    return detail::spread(                                                                         \
        a, [&](auto... left) { return vec<T, Count>{static_cast<T>(left OPERATOR b)...}; });       \
  }                                                                                                \
  template <class T, int Count>                                                                    \
  constexpr vec<T, Count> operator OPERATOR(std::type_identity_t<T> a, const vec<T, Count>& b) {   \
    return detail::spread(                                                                         \
        b, [&](auto... right) { return vec<T, Count>{static_cast<T>(a OPERATOR right)...}; });     \
  }                                                                                                \
  template <class T, int Count, class Other>                                                       \
  constexpr vec<T, Count>& operator OPERATOR## = (vec<T, Count> & a, const Other& b) {             \
    return a = a OPERATOR b;                                                                       \
  }
KILN_DETAIL_VEC_OPERATOR(+)
KILN_DETAIL_VEC_OPERATOR(-)
KILN_DETAIL_VEC_OPERATOR(*)
KILN_DETAIL_VEC_OPERATOR(/)
#undef KILN_DETAIL_VEC_OPERATOR

template <class T, int Count>
constexpr bool operator==(const vec<T, Count>& a, const vec<T, Count>& b) {
  return detail::spread(a, [&](auto... left) {
    return detail::spread(b, [&](auto... right) { return ((left == right) && ...); });
  });
}

// numba's names, such as `float32x4`, and CUDA's, such as `float4`.
#define KILN_DETAIL_VEC_NAMES(TYPE, NAME, CUDA_NAME)                                               \
  using NAME##x1 = vec<TYPE, 1>;                                                                   \
  using NAME##x2 = vec<TYPE, 2>;                                                                   \
  using NAME##x3 = vec<TYPE, 3>;                                                                   \
  using NAME##x4 = vec<TYPE, 4>;                                                                   \
  using CUDA_NAME##1 = vec<TYPE, 1>;                                                               \
  using CUDA_NAME##2 = vec<TYPE, 2>;                                                               \
  using CUDA_NAME##3 = vec<TYPE, 3>;                                                               \
  using CUDA_NAME##4 = vec<TYPE, 4>;
KILN_DETAIL_VEC_NAMES(std::int8_t, int8, char)
KILN_DETAIL_VEC_NAMES(std::int16_t, int16, short)
KILN_DETAIL_VEC_NAMES(std::int32_t, int32, int)
KILN_DETAIL_VEC_NAMES(std::int64_t, int64, long)
KILN_DETAIL_VEC_NAMES(std::uint8_t, uint8, uchar)
KILN_DETAIL_VEC_NAMES(std::uint16_t, uint16, ushort)
KILN_DETAIL_VEC_NAMES(std::uint32_t, uint32, uint)
KILN_DETAIL_VEC_NAMES(std::uint64_t, uint64, ulong)
KILN_DETAIL_VEC_NAMES(float, float32, float)
KILN_DETAIL_VEC_NAMES(double, float64, double)
#undef KILN_DETAIL_VEC_NAMES
using float16x2 = vec<float16, 2>;
using float16x4 = vec<float16, 4>;
using float16x8 = vec<float16, 8>;
using bfloat16x2 = vec<bfloat16, 2>;
using bfloat16x4 = vec<bfloat16, 4>;
using bfloat16x8 = vec<bfloat16, 8>;

} // namespace kiln
