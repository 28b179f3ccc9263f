// How a block's threads copy a part of a matrix to a shared tile, with zeros for what is outside.
#pragma once

#include <kiln/detail/mbarrier.hpp>
#include <kiln/detail/tile/shared.hpp>
#include <kiln/detail/tile/window.hpp>

namespace kiln {
namespace detail::tiling {

/// No compiler knows its value, so what depends on it stays in a pipeline's loop. Hoisted, the
/// addresses of a way that is seldom taken would push the tiles' own out of the registers.
KILN_DETAIL_INLINE unsigned zero_of_this_step() noexcept {
  return target::sm() == 0 ? 0 : shfl_sync(full_mask, rank_in_block() % warp_size, 0);
}

template <class Window>
KILN_DETAIL_INLINE bool can_copy_pieces(const Window& from) noexcept {
  return target::sm() >= 80 && from.has_aligned_rows(16) && is_global(from.data);
}

/// Starts copies of 16 bytes. A thread keeps its place in the rows of each panel.
template <class T, int Rows, int Columns, unsigned Width>
KILN_DETAIL_INLINE void fill_by_pieces(panels<Width> to, window<const T, Rows, Columns> from,
                                       unsigned zero) noexcept {
  if (target::sm() >= 80) {
    constexpr unsigned across = Width / 16, size = sizeof(T);
    const unsigned rank = rank_in_block() + zero, step = block_threads() / across;
    const std::uint64_t data = global_address(from.data);
    KILN_DETAIL_NO_UNROLL
    for (unsigned byte = rank % across * 16; byte < Columns * size; byte += Width) {
      const int left = clamp(static_cast<int>(from.columns.count * size - byte), 0, 16);
      std::uint64_t source = data + from.offset_of(rank / across, 0) + byte;
      // The step is a multiple of eight rows, so the piece keeps its place in the row.
      std::uint32_t place = shared_address(to.at(rank / across, byte));
      KILN_DETAIL_NO_UNROLL
      for (unsigned row = rank / across; row < Rows; row += step) {
        ptx<"cp.async.cg.shared.global [%0], [%1], 16, %2;">(place, source,
                                                             from.rows.has(row) ? left : 0);
        source += step * from.row_stride;
        place += step * Width;
      }
    }
  }
}

/// The same for a tile that lies wholly inside, in a few instructions. A warpgroup takes some rows
/// of a panel at a time.
template <class T, int Rows, int Columns>
struct whole_fill {
  static constexpr unsigned width = panel_width<T, Columns>, across = width / 16;
  static constexpr unsigned down = warpgroup_size / across;
  static constexpr unsigned pieces = Rows % (4 * down) == 0 ? 4 : 1, height = pieces * down;

  KILN_DETAIL_INLINE static bool fits(window<const T, Rows, Columns> from) noexcept {
    return Rows % down == 0 && from.rows.count == Rows && from.columns.count == Columns &&
           can_copy_pieces(from);
  }

  /// Copies the tile that lies `skipped` bytes behind `from`.
  KILN_DETAIL_INLINE static void start(panels<width> to, window<const T, Rows, Columns> from,
                                       std::uint64_t skipped) noexcept {
    if (target::sm() >= 80) {
      constexpr unsigned bands = (Rows + height - 1) / height;
      const unsigned rank = rank_in_block();
      const unsigned row = rank % warpgroup_size / across, byte = rank % across * 16;
      const auto first = global_address(from.data) + from.offset_of(row, 0) + byte + skipped;
      KILN_DETAIL_NO_UNROLL
      for (unsigned part = rank / warpgroup_size; part < Columns * sizeof(T) / width * bands;
           part += block_threads() / warpgroup_size) {
        std::uint64_t source =
            first + part % bands * height * from.row_stride + part / bands * width;
        const std::uint32_t place = shared_address(to.at(row, byte)) + part * height * width;
        KILN_DETAIL_EACH_REGISTER
        for (unsigned i = 0; i < pieces; ++i, source += down * from.row_stride)
          ptx<"cp.async.cg.shared.global [%0], [%1], 16;">(place + i * down * width, source);
      }
    }
  }
};

/// Works with any strides. A warp takes some rows of a panel at a time, a word for each lane, and
/// loads them all before it stores any.
template <class T, int Rows, int Columns, unsigned Width>
KILN_DETAIL_INLINE void fill_by_elements(panels<Width> to, window<const T, Rows, Columns> from,
                                         unsigned zero) noexcept {
  constexpr unsigned size = sizeof(T), count = size < 4 ? 4 / size : 1;
  constexpr unsigned across = Width / size / count, down = warp_size / across;
  constexpr unsigned height = Rows % 16 == 0 && size > 1 ? 16 : 8, bands = Rows / height;
  const unsigned rank = rank_in_block() + zero, lane = rank % warp_size;
  KILN_DETAIL_NO_UNROLL
  for (unsigned part = rank / warp_size; part < Columns * size / Width * bands;
       part += block_threads() / warp_size) {
    const unsigned row = part % bands * height + lane / across;
    const unsigned column = part / bands * (Width / size) + lane % across * count;
    packet<T, count> words[height / down];
    __builtin_memset(static_cast<void*>(words), 0, sizeof words);
    KILN_DETAIL_EACH_REGISTER
    for (unsigned e = 0; e < count; ++e) {
      const covered rows = {from.rows.first, from.columns.has(column + e) ? from.rows.count : 0};
      auto offset = from.offset_of(row, column + e);
      KILN_DETAIL_EACH_REGISTER
      for (unsigned i = 0; i < height / down; ++i, offset += down * from.row_stride)
        if (rows.has(row + i * down))
          words[i].elements[e] = *from.at(offset);
    }
    KILN_DETAIL_EACH_REGISTER
    for (unsigned i = 0; i < height / down; ++i)
      words[i].write(to.at(row + i * down, column * size));
  }
}

/// The tile is complete once each thread has waited for its copies, and all have met.
template <class T, int Rows, int Columns>
KILN_DETAIL_INLINE void start_fill(shared_tile<T, Rows, Columns> to, view<const T, 2> matrix,
                                   position at) noexcept {
  const unsigned zero = zero_of_this_step();
  window<const T, Rows, Columns> from(matrix, {at.row ^ zero, at.column ^ zero});
  from.row_stride ^= zero;
  if (can_copy_pieces(from)) [[likely]]
    return fill_by_pieces(panels_of(to), from, zero);
  fill_by_elements(panels_of(to), from, zero);
}

/// Makes a group of the copies that this thread has started since the last.
KILN_DETAIL_INLINE void group_fills() noexcept {
  if (target::sm() >= 80)
    ptx<"cp.async.commit_group;">();
}

/// Waits for all but the last `pending` groups, which is at most `Most`.
template <int Most>
KILN_DETAIL_INLINE void finish_fills(unsigned pending) noexcept {
  if constexpr (Most > 0)
    if (pending < Most)
      return finish_fills<Most - 1>(pending);
  if (target::sm() >= 80)
    ptx<"cp.async.wait_group %0;">(immediate<Most>);
  publish_shared_writes();
}

} // namespace detail::tiling

/// A shared tile with the elements of `from` whose first is `at`, and zeros for those outside it.
/// All threads of the block make this call, with the same arguments.
template <int Rows, int Columns, class T, class Layout>
KILN_DETAIL_INLINE shared_tile<std::remove_cv_t<T>, Rows, Columns>
load_shared(view<T, 2, Layout> from, position at) noexcept KILN_DETAIL_REFUSE_VOLATILE(T)
    KILN_DETAIL_REFUSE_BAD_SHARED_TILE(std::remove_cv_t<T>, Rows, Columns) {
  using element = std::remove_cv_t<T>;
  const auto result = make_shared_tile<element, Rows, Columns>();
  syncthreads(); // in a loop, others may still read the last one
  detail::tiling::start_fill<element>(result, detail::tiling::to_read(from), at);
  detail::tiling::group_fills();
  detail::tiling::finish_fills<0>(0);
  syncthreads();
  return result;
}

} // namespace kiln
