// Functions of a tile's elements, and of its rows.
#pragma once

#include <kiln/detail/tile/shared.hpp>
#include <kiln/half.hpp>

namespace kiln {
namespace detail::tiling {

/// Anything but a tile acts as a tile of one element.
template <class T>
inline constexpr int rows_of = 1;
template <class T>
inline constexpr int columns_of = 1;
template <class T, int Rows, int Columns>
inline constexpr int rows_of<tile<T, Rows, Columns>> = Rows;
template <class T, int Rows, int Columns>
inline constexpr int columns_of<tile<T, Rows, Columns>> = Columns;

template <class Operand>
KILN_DETAIL_INLINE const auto& element_of(const Operand& operand, int row, int column) noexcept {
  if constexpr (is_tile<Operand>)
    return access::of(operand)(row, column);
  else
    return operand;
}

template <int... Extents>
inline constexpr int longest = [] {
  int most = 1;
  ((most = Extents > most ? Extents : most), ...);
  return most;
}();

template <int... Extents>
inline constexpr bool agree = ((Extents == 1 || Extents == longest<Extents...>) && ...);

template <class... Operands>
inline constexpr bool broadcast = agree<rows_of<Operands>...> && agree<columns_of<Operands>...>;

template <class Function, class... Operands>
KILN_DETAIL_INLINE auto apply(const Function& function, const Operands&... operands) {
  using value = std::remove_cvref_t<decltype(function(tiling::element_of(operands, 0, 0)...))>;
  using result = tile<value, longest<rows_of<Operands>...>, longest<columns_of<Operands>...>>;
  return generate<result>([&](int row, int column) __attribute__((always_inline)) {
    return function(tiling::element_of(operands, row, column)...);
  });
}

/// Moves `Count` operands from the front to behind the function.
template <int Count, class First, class... Rest>
KILN_DETAIL_INLINE auto apply_last(const First& first, const Rest&... rest) {
  if constexpr (Count == 0)
    return tiling::apply(first, rest...);
  else
    return tiling::apply_last<Count - 1>(rest..., first);
}

/// Whether `apply_last` would give a tile.
template <int Count, class First, class... Rest>
inline constexpr bool applies = applies<Count - 1, Rest..., First>;
template <class Function, class... Operands>
inline constexpr bool applies<0, Function, Operands...> = requires(const Function& function,
                                                                   const Operands&... operands) {
  requires element<std::remove_cvref_t<decltype(function(tiling::element_of(operands, 0, 0)...))>>;
};

template <class Function, class T>
concept combines = requires(const Function& function, T total, const T& next) {
  static_cast<T>(function(total, next));
};

template <class A, class B>
concept has_tile = is_tile<A> || is_tile<B>;

/// One instruction rounds two numbers, at four times the rate of one that rounds a single one.
template <half To>
KILN_DETAIL_INLINE packet<To, 2> round_pair(float low, float high) noexcept {
  if (target::sm() >= 80) {
    if constexpr (std::is_same_v<To, bfloat16>)
      return ptx<"cvt.rn.bf16x2.f32 %0, %1, %2;", packet<To, 2>>(high, low);
    else
      return ptx<"cvt.rn.f16x2.f32 %0, %1, %2;", packet<To, 2>>(high, low);
  }
  return {{To(low), To(high)}};
}

template <class T>
concept ordered = requires(T a) { a < a; }; // NOLINT(misc-redundant-expression)

template <bool Largest>
struct extreme {
  template <class T>
  KILN_DETAIL_INLINE T operator()(T a, T b) const noexcept {
    if constexpr (!ordered<T>)
      return a; // refused
    else if constexpr (std::is_same_v<T, double>)
      return Largest ? __builtin_fmax(a, b) : __builtin_fmin(a, b);
    else if constexpr (std::is_same_v<T, float> || half<T> || any_float8<T>)
      return T(Largest ? __builtin_fmaxf(a, b) : __builtin_fminf(a, b));
    else if constexpr (requires { a != a; }) // NOLINTNEXTLINE(misc-redundant-expression): a NaN
      return (Largest ? a < b : b < a) || a != a ? b : a;
    else
      return (Largest ? a < b : b < a) ? b : a;
  }
};

} // namespace detail::tiling

#define KILN_DETAIL_REFUSE_OTHER_SHAPES(...)                                                       \
  KILN_DETAIL_REFUSE_IF("these tiles differ in shape; only a single row or column is repeated to " \
                        "fit the others",                                                          \
                        !detail::tiling::broadcast<__VA_ARGS__>)

/// `map(a, b, ..., function)` is the tile of `function(a(i, j), b(i, j), ...)`. A single row, a
/// single column, or an operand that is no tile is repeated to fit the others.
template <class... Arguments>
  requires(detail::tiling::is_tile<Arguments> || ...)
KILN_DETAIL_INLINE auto map(const Arguments&... arguments)
    KILN_DETAIL_REFUSE_OTHER_SHAPES(Arguments...)
        KILN_DETAIL_REFUSE_IF("map's last argument must be a function that takes an element of "
                              "each of the others, changes none, and returns a trivially copyable "
                              "element",
                              !detail::tiling::applies<sizeof...(Arguments) - 1, Arguments...>) {
  if constexpr (detail::tiling::applies<sizeof...(Arguments) - 1, Arguments...>)
    return detail::tiling::apply_last<sizeof...(Arguments) - 1>(arguments...);
}

template <class To, class From, int Rows, int Columns>
KILN_DETAIL_INLINE tile<To, Rows, Columns> cast(const tile<From, Rows, Columns>& from) {
  namespace tiling = detail::tiling;
  if constexpr (detail::half<To> && std::is_same_v<From, float> && Columns > 1) {
    auto result = tiling::access::make<tile<To, Rows, Columns>>(tiling::unset{});
    auto& to = tiling::access::of(result);
    KILN_DETAIL_EACH_REGISTER
    for (int i = 0; i < to.rows * to.columns; i += 2) {
      const int row = i / to.columns, column = i % to.columns;
      const auto pair = tiling::round_pair<To>(tiling::element_of(from, row, column),
                                               tiling::element_of(from, row, column + 1));
      __builtin_memcpy(&to(row, column), &pair, sizeof pair);
    }
    return result;
  } else {
    return tiling::apply([](const From& each) { return static_cast<To>(each); }, from);
  }
}

// The operands' conversions are the user's, and `1 / a` is no cause for a warning.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#define KILN_DETAIL_HAS_SHARED(A, B) (detail::tiling::is_shared<A> || detail::tiling::is_shared<B>)
#define KILN_DETAIL_REFUSE_SHARED(A, B)                                                            \
  KILN_DETAIL_REFUSE_IF("a shared tile has no arithmetic; take it into registers with kiln::load", \
                        KILN_DETAIL_HAS_SHARED(A, B))
#define KILN_DETAIL_REFUSE_OTHER_ELEMENTS(OPERATOR, FITS)                                          \
  KILN_DETAIL_REFUSE_IF("these elements have no '" OPERATOR "'; take a view into registers with "  \
                        "kiln::load, or convert the elements with kiln::cast",                     \
                        !detail::tiling::is_shared<A> && !detail::tiling::is_shared<B> && !FITS)
#define KILN_DETAIL_TILE_OPERATOR(OPERATOR, NAME)                                                  \
  namespace detail::tiling {                                                                       \
  template <class A, class B>                                                                      \
  concept can_##NAME = requires(const A& a, const B& b) {                                          \
    tiling::element_of(a, 0, 0) OPERATOR tiling::element_of(b, 0, 0);                              \
  };                                                                                               \
  template <class A, class B>                                                                      \
  concept can_##NAME##_in_place =                                                                  \
      requires(A& a, const B& b) { a OPERATOR## = tiling::element_of(b, 0, 0); };                  \
  }                                                                                                \
  template <class A, class B>                                                                      \
    requires detail::tiling::has_tile<A, B>                                                        \
  KILN_DETAIL_INLINE auto operator OPERATOR(const A& a, const B& b)                                \
      KILN_DETAIL_REFUSE_OTHER_SHAPES(A, B) KILN_DETAIL_REFUSE_SHARED(A, B)                        \
          KILN_DETAIL_REFUSE_OTHER_ELEMENTS(#OPERATOR, (detail::tiling::can_##NAME<A, B>)) {       \
    if constexpr (detail::tiling::can_##NAME<A, B>)                                                \
      return detail::tiling::apply([](const auto& x, const auto& y) { return x OPERATOR y; }, a,   \
                                   b);                                                             \
    else if constexpr (detail::tiling::is_tile<A>) /* so that no second error follows */           \
      return a;                                                                                    \
    else                                                                                           \
      return b;                                                                                    \
  }                                                                                                \
  template <class A, int Rows, int Columns, class B>                                               \
  KILN_DETAIL_INLINE tile<A, Rows, Columns>& operator OPERATOR## = (tile<A, Rows, Columns> & a,    \
                                                                    const B& b)                    \
      KILN_DETAIL_REFUSE_SHARED(A, B) KILN_DETAIL_REFUSE_IF(                                       \
          "the tile on the right must have the shape of that on the left, or "                     \
          "be a single row or column of it",                                                       \
          !detail::tiling::broadcast<tile<A, Rows, Columns>, B> ||                                 \
              (detail::tiling::rows_of<B> > Rows) || (detail::tiling::columns_of<B> > Columns))    \
          KILN_DETAIL_REFUSE_OTHER_ELEMENTS(#OPERATOR "=",                                         \
                                            (detail::tiling::can_##NAME##_in_place<A, B>)) {       \
    if constexpr (detail::tiling::can_##NAME##_in_place<A, B>)                                     \
      a = detail::tiling::generate<tile<A, Rows, Columns>>([&](int row, int column) {              \
        A each = detail::tiling::element_of(a, row, column);                                       \
        return each OPERATOR## = detail::tiling::element_of(b, row, column);                       \
      });                                                                                          \
    return a;                                                                                      \
  }
KILN_DETAIL_TILE_OPERATOR(+, add)
KILN_DETAIL_TILE_OPERATOR(-, subtract)
KILN_DETAIL_TILE_OPERATOR(*, multiply)
KILN_DETAIL_TILE_OPERATOR(/, divide)
#undef KILN_DETAIL_REFUSE_OTHER_ELEMENTS
#undef KILN_DETAIL_TILE_OPERATOR
#undef KILN_DETAIL_REFUSE_SHARED
#undef KILN_DETAIL_HAS_SHARED
#undef KILN_DETAIL_REFUSE_OTHER_SHAPES
#pragma GCC diagnostic pop

template <class T, int Rows, int Columns>
KILN_DETAIL_INLINE auto operator-(const tile<T, Rows, Columns>& a) {
  return detail::tiling::apply([](const T& each) { return -each; }, a);
}

/// Combines the elements of each row. `combine` must be associative and commutative.
template <class T, int Rows, int Columns, class Combine>
KILN_DETAIL_INLINE tile<T, Rows, 1> reduce_rows(const tile<T, Rows, Columns>& whole,
                                                const Combine& combine)
    KILN_DETAIL_REFUSE_IF("reduce_rows takes a function that combines two elements into one",
                          !detail::tiling::combines<Combine, T>) {
  __kiln_use_tiles();
  const auto& mine = detail::tiling::access::of(whole);
  return detail::tiling::generate<tile<T, Rows, 1>>(
      [&](int row, int) __attribute__((always_inline)) {
        T total = mine(row, 0);
        if constexpr (Columns > 1 && detail::tiling::combines<Combine, T>) {
          T odd = mine(row, 1); // a second chain hides the latency of the first
          KILN_DETAIL_EACH_REGISTER
          for (int column = 2; column < mine.columns; column += 2) {
            total = static_cast<T>(combine(total, mine(row, column)));
            odd = static_cast<T>(combine(odd, mine(row, column + 1)));
          }
          total = static_cast<T>(combine(total, odd));
          total = static_cast<T>(combine(total, kiln::shfl_xor_sync(full_mask, total, 1)));
          total = static_cast<T>(combine(total, kiln::shfl_xor_sync(full_mask, total, 2)));
        }
        return total;
      });
}

template <class T, int Rows, int Columns>
KILN_DETAIL_INLINE tile<T, Rows, 1> row_sum(const tile<T, Rows, Columns>& whole) {
  return kiln::reduce_rows(whole, [](const T& a, const T& b) { return a + b; });
}

// Like `fmax` and `fmin`, these pass over a NaN.

template <class T, int Rows, int Columns>
KILN_DETAIL_INLINE tile<T, Rows, 1> row_max(const tile<T, Rows, Columns>& whole)
    KILN_DETAIL_REFUSE_IF("these elements have no '<'", !detail::tiling::ordered<T>) {
  return kiln::reduce_rows(whole, detail::tiling::extreme<true>{});
}
template <class T, int Rows, int Columns>
KILN_DETAIL_INLINE tile<T, Rows, 1> row_min(const tile<T, Rows, Columns>& whole)
    KILN_DETAIL_REFUSE_IF("these elements have no '<'", !detail::tiling::ordered<T>) {
  return kiln::reduce_rows(whole, detail::tiling::extreme<false>{});
}

} // namespace kiln
