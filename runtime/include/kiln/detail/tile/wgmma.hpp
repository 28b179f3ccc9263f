// A product by Hopper's `wgmma`. All its instructions and the wait for them are one statement, so
// that no compiler can touch a register while the tensor cores have it.
#pragma once

#include <kiln/detail/tile/operands.hpp>

namespace kiln::detail::tiling {

template <class Left, class Right>
struct wgmma : product<Left, Right> {
  using base = product<Left, Right>;
  using base::columns, base::slabs, base::steps;
  using a = typename base::a;

  static constexpr bool turns_left = is_transposed<Left>;
  static constexpr bool turns_right = !is_transposed<Right>;
  /// It transposes only halves, and has fewer shapes for integers.
  static constexpr bool fits =
      (sizeof(a) == 2 || (!turns_left && !turns_right)) &&
      (kind_of<a> != operand_kind::byte || columns <= 32 || columns % 16 == 0);

  template <bool Adds>
  KILN_DETAIL_INLINE static void run(typename base::sums& sums, const Left& left,
                                     const Right& right) noexcept {
    std::conditional_t<is_tile<Left>, std::uint32_t[4], std::uint64_t> lefts[slabs * steps];
    std::uint64_t rights[steps];
    KILN_DETAIL_EACH_REGISTER
    for (int i = 0; i < slabs * steps; ++i) {
      if constexpr (is_tile<Left>)
        take_fragment(lefts[i], access::of(left), i % slabs, i / slabs, thread_place::mine());
      else
        lefts[i] = describe<turns_left>(panels_of(left), i % slabs * slab_rows, i / slabs);
    }
    KILN_DETAIL_EACH_REGISTER
    for (int step = 0; step < steps; ++step)
      rights[step] = describe<turns_right>(panels_of(right), 0, step);
    issue<Adds>(sums, lefts, rights, make_sequence<slabs>{}, make_sequence<slabs * steps>{},
                make_sequence<steps>{});
  }

private:
  /// Where one step's part of an operand starts, how far apart its panels and its groups of eight
  /// rows are, and how its pieces change places. All in units of 16 bytes.
  template <bool Turned, unsigned Width>
  KILN_DETAIL_INLINE static std::uint64_t describe(panels<Width> memory, int first_line,
                                                   int position) noexcept {
    const auto line = static_cast<unsigned>(first_line), step = static_cast<unsigned>(position);
    const unsigned offset = Turned ? memory.plain_offset(step * 16, line * 2)
                                   : memory.plain_offset(line, step * step_bytes);
    const unsigned start = shared_address(memory.start) / 16 % 0x4000;
    const unsigned low = start + (offset / 16 + ((Turned ? memory.pitch / 16 : 1) << 16));
    constexpr std::uint64_t swizzle = Width == 128 ? 1 : Width == 64 ? 2 : 3;
    return swizzle << 62 | std::uint64_t{8 * Width / 16} << 32 | low;
  }

  template <bool Adds>
  static consteval auto text() {
    text_builder<slabs * steps * 104 + 104> all;
    all << "wgmma.fence.sync.aligned;\n";
    for (int i = 0; i < slabs * steps; ++i) {
      all << "wgmma.mma_async.sync.aligned.m64n" << columns << "k" << base::step_depth
          << ptx_sum_name<a> << ptx_name<a> << ptx_name<typename base::b> << " %" << i % slabs
          << ", %" << slabs + i << ", %" << slabs + slabs * steps + i / slabs << ", "
          << int{Adds || i >= slabs};
      if (kind_of<a> != operand_kind::byte)
        all << ", 1, 1";
      if (sizeof(a) == 2 && !is_tile<Left>)
        all << ", " << int{turns_left};
      if (sizeof(a) == 2)
        all << ", " << int{turns_right};
      all << ";\n";
    }
    all << "wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;";
    return all.text;
  }

  template <bool Adds, class Lefts, int... Slabs, int... Parts, int... Steps>
  KILN_DETAIL_INLINE static void issue(typename base::sums& sums, const Lefts& lefts,
                                       const std::uint64_t (&rights)[steps],
                                       sequence<Slabs...> /*slabs*/, sequence<Parts...> /*parts*/,
                                       sequence<Steps...> /*steps*/) noexcept {
    if (has_wgmma()) {
      if constexpr (Adds)
        ptx<text<true>()>(ptx_inout(sums.values[Slabs])..., lefts[Parts]..., rights[Steps]...);
      else
        ptx<text<false>()>(ptx_out(sums.values[Slabs])..., lefts[Parts]..., rights[Steps]...);
    }
  }
};

} // namespace kiln::detail::tiling
