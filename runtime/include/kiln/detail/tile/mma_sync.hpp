// A product by `mma.sync`, from Ampere on. Each warp computes the rows that it holds.
#pragma once

#include <kiln/detail/tile/operands.hpp>

namespace kiln::detail::tiling {

template <class Left, class Right>
struct mma_sync : product<Left, Right> {
  using base = product<Left, Right>;
  using base::columns, base::slabs, base::steps;
  using a = typename base::a;

  static constexpr int first_sm = kind_of<a> == operand_kind::fp8 ? 89 : 80;

  KILN_DETAIL_INLINE static void run(typename base::sums& sums, const Left& left,
                                     const Right& right) noexcept {
    const auto place = thread_place::mine();
    KILN_DETAIL_EACH_REGISTER
    for (int step = 0; step < steps; ++step) {
      std::uint32_t lefts[slabs][4];
      KILN_DETAIL_EACH_REGISTER
      for (int slab = 0; slab < slabs; ++slab) {
        if constexpr (is_tile<Left>)
          take_fragment(lefts[slab], access::of(left), slab, step, place);
        else
          load_fragment<true>(lefts[slab], left,
                              static_cast<unsigned>(slab * slab_rows) + place.warp * 16, step, true,
                              place);
      }
      KILN_DETAIL_EACH_REGISTER
      for (int column = 0; column < columns; column += 16) {
        const bool has_sixteen = column + 16 <= columns;
        std::uint32_t rights[4];
        load_fragment<false>(rights, right, static_cast<unsigned>(column), step, has_sixteen,
                             place);
        KILN_DETAIL_EACH_REGISTER
        for (int slab = 0; slab < slabs; ++slab) {
          issue(&sums.values[slab][column / 2], lefts[slab], rights[0], rights[1]);
          if (has_sixteen)
            issue(&sums.values[slab][column / 2 + 4], lefts[slab], rights[2], rights[3]);
        }
      }
    }
  }

private:
  static consteval auto text() {
    text_builder<128> all;
    const char *sum = ptx_sum_name<a>, *left = ptx_name<a>, *right = ptx_name<typename base::b>;
    all << "mma.sync.aligned.m16n8k" << base::step_depth << ".row.col" << sum << left << right
        << sum << " {%0, %1, %2, %3}, %4, {%5, %6}, {%0, %1, %2, %3};";
    return all.text;
  }

  KILN_DETAIL_INLINE static void issue(typename base::sum* sums, const std::uint32_t (&left)[4],
                                       std::uint32_t near, std::uint32_t far) noexcept {
    if (target::sm() >= first_sm)
      ptx<text()>(ptx_inout(sums[0]), ptx_inout(sums[1]), ptx_inout(sums[2]), ptx_inout(sums[3]),
                  left, near, far);
  }
};

} // namespace kiln::detail::tiling
