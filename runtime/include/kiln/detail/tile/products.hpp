// Matrix products of tiles.
#pragma once

#include <kiln/detail/tile/mma_sync.hpp>
#include <kiln/detail/tile/plain_product.hpp>
#include <kiln/detail/tile/wgmma.hpp>

namespace kiln {
namespace detail::tiling {

struct tf32_consent {};

template <class T>
concept matrix = is_tile<T> || is_shared<T>;

/// Why two tiles cannot be multiplied. Only the first reason counts, so there is one error.
enum class misfit : std::uint8_t { none, place, types, rounding, depth, steps, extents };

template <class Left, class Right, class... Consent>
inline constexpr misfit misfit_of = [] {
  constexpr operand_kind kind = kind_of<typename Left::value_type>;
  if (!is_shared<Right>)
    return misfit::place;
  if (kind == operand_kind::none || kind != kind_of<typename Right::value_type>)
    return misfit::types;
  if (kind == operand_kind::tf32 && sizeof...(Consent) == 0)
    return misfit::rounding;
  if (Left::column_count != Right::row_count)
    return misfit::depth;
  if (Left::column_count * sizeof(typename Left::value_type) % step_bytes != 0)
    return misfit::steps;
  if (Left::row_count % slab_rows != 0 || Left::row_count > 256 || Right::column_count % 8 != 0 ||
      Right::column_count > 256)
    return misfit::extents;
  return misfit::none;
}();

template <class... Consent>
concept optional_consent =
    sizeof...(Consent) <= 1 && (std::is_same_v<Consent, tf32_consent> && ...);

template <bool Adds, class Left, class Right>
KILN_DETAIL_INLINE void multiply(typename product<Left, Right>::sums& sums, const Left& left,
                                 const Right& right) noexcept {
  __kiln_use_tiles();
  if constexpr (wgmma<Left, Right>::fits)
    if (has_wgmma())
      return wgmma<Left, Right>::template run<Adds>(sums, left, right);
  if constexpr (!Adds)
    sums = {};
  if (target::sm() >= mma_sync<Left, Right>::first_sm)
    mma_sync<Left, Right>::run(sums, Left(left), right); // a copy, since `left` may be `sums`
  else
    multiply_plainly(sums, left, right);
}

} // namespace detail::tiling

/// As the last argument of a product of `float`s, accepts that only 11 bits of each factor count.
inline constexpr detail::tiling::tf32_consent tf32;

#define KILN_DETAIL_HAS_MISFIT(NAME)                                                               \
  detail::tiling::misfit_of<Left, Right, Consent...> == detail::tiling::misfit::NAME
#define KILN_DETAIL_REFUSE_MISFITS                                                                 \
  KILN_DETAIL_REFUSE_IF("the right factor must be a shared tile", KILN_DETAIL_HAS_MISFIT(place))   \
  KILN_DETAIL_REFUSE_IF("the factors must both be float16, both bfloat16, both float, both fp8, "  \
                        "or each int8_t or uint8_t",                                               \
                        KILN_DETAIL_HAS_MISFIT(types))                                             \
  KILN_DETAIL_REFUSE_IF("tensor cores keep only 11 bits of a float; pass kiln::tf32 as the last "  \
                        "argument to accept that",                                                 \
                        KILN_DETAIL_HAS_MISFIT(rounding))                                          \
  KILN_DETAIL_REFUSE_IF("the left factor must have as many columns as the right one has rows; is " \
                        "a kiln::transposed missing?",                                             \
                        KILN_DETAIL_HAS_MISFIT(depth))                                             \
  KILN_DETAIL_REFUSE_IF("a row of the left factor must be a multiple of 32 bytes long",            \
                        KILN_DETAIL_HAS_MISFIT(steps))                                             \
  KILN_DETAIL_REFUSE_IF("a product has a multiple of 64 rows and of 8 columns, up to 256 each",    \
                        KILN_DETAIL_HAS_MISFIT(extents))

/// Adds `left` times `right` to `sums`.
template <class T, int Rows, int Columns, detail::tiling::matrix Left, detail::tiling::matrix Right,
          class... Consent>
  requires detail::tiling::optional_consent<Consent...>
KILN_DETAIL_INLINE void mma(tile<T, Rows, Columns>& sums, const Left& left, const Right& right,
                            Consent... /*tf32*/) noexcept KILN_DETAIL_REFUSE_MISFITS
    KILN_DETAIL_REFUSE_IF("the sums must have the rows of the left factor and the columns of the "
                          "right; a warpgroup takes its part with rows(warpgroup())",
                          KILN_DETAIL_HAS_MISFIT(none) &&
                              (Rows != Left::row_count || Columns != Right::column_count))
        KILN_DETAIL_REFUSE_IF(
            "the sums must be int for 8-bit integers, and otherwise float",
            KILN_DETAIL_HAS_MISFIT(none) &&
                !std::is_same_v<T, detail::tiling::sum_of<typename Left::value_type>>) {
  if constexpr (KILN_DETAIL_HAS_MISFIT(none) && Rows == Left::row_count &&
                Columns == Right::column_count &&
                std::is_same_v<T, detail::tiling::sum_of<typename Left::value_type>>)
    detail::tiling::multiply<true>(detail::tiling::access::of(sums), left, right);
}

/// `left` times `right`, as `int`s for 8-bit integers and otherwise as `float`s.
template <detail::tiling::matrix Left, detail::tiling::matrix Right, class... Consent>
  requires detail::tiling::optional_consent<Consent...>
KILN_DETAIL_INLINE auto matmul(const Left& left, const Right& right,
                               Consent... /*tf32*/) noexcept KILN_DETAIL_REFUSE_MISFITS {
  namespace tiling = detail::tiling;
  if constexpr (KILN_DETAIL_HAS_MISFIT(none)) {
    auto sums =
        tiling::access::make<typename tiling::product<Left, Right>::result>(tiling::unset{});
    tiling::multiply<false>(tiling::access::of(sums), left, right);
    return sums;
  } else {
    return tile<float, 1, 1>();
  }
}
#undef KILN_DETAIL_REFUSE_MISFITS
#undef KILN_DETAIL_HAS_MISFIT

} // namespace kiln
