// A product without tensor cores, for Turing and the CPU.
#pragma once

#include <kiln/detail/tile/operands.hpp>

namespace kiln::detail::tiling {

/// As the tensor cores read an element. Sums of integers wrap, so they are made unsigned.
template <class T>
KILN_DETAIL_INLINE auto as_factor(T element) noexcept {
  if constexpr (kind_of<T> == operand_kind::byte)
    return static_cast<std::uint32_t>(std::int32_t{element});
  else if constexpr (kind_of<T> == operand_kind::tf32)
    return __builtin_bit_cast(float, __builtin_bit_cast(std::uint32_t, element) & 0xffffe000);
  else
    return static_cast<float>(element);
}

template <class Left, class Right>
KILN_DETAIL_INLINE void multiply_plainly(typename product<Left, Right>::sums& sums,
                                         const Left& left, const Right& right) noexcept {
  using shape = product<Left, Right>;
  using factor = decltype(as_factor(typename shape::a{}));
  constexpr int rows = shape::sums::rows, held_depth = shape::depth / 4;
  const auto place = thread_place::mine();

  // The loop over the depth stays, so it cannot index registers.
  [[maybe_unused]] typename shape::a copy[rows][held_depth];
  if constexpr (is_tile<Left>) {
    KILN_DETAIL_EACH_REGISTER
    for (int i = 0; i < rows * held_depth; ++i)
      copy[i / held_depth][i % held_depth] = access::of(left)(i / held_depth, i % held_depth);
  }
  KILN_DETAIL_NO_UNROLL
  for (int k = 0; k < shape::depth; ++k) {
    factor lefts[rows];
    KILN_DETAIL_EACH_REGISTER
    for (int r = 0; r < rows; ++r) {
      if constexpr (is_tile<Left>)
        lefts[r] = kiln::shfl_sync(full_mask, as_factor(copy[r][k / 8 * 2 + k % 2]), k % 8 / 2, 4);
      else
        lefts[r] = as_factor(left(static_cast<int>(place.row(r)), k));
    }
    KILN_DETAIL_EACH_REGISTER
    for (int c = 0; c < shape::sums::columns; ++c) {
      const factor other = as_factor(right(k, static_cast<int>(place.column(c))));
      KILN_DETAIL_EACH_REGISTER
      for (int r = 0; r < rows; ++r)
        sums(r, c) =
            static_cast<typename shape::sum>(static_cast<factor>(sums(r, c)) + lefts[r] * other);
    }
  }
}

} // namespace kiln::detail::tiling
