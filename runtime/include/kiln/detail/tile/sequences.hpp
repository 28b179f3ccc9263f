// A view cut into tiles, and the runs of them that a pipeline takes.
#pragma once

#include <kiln/detail/tile/fill.hpp>

namespace kiln {
namespace detail::tiling {

inline constexpr int max_rank = 5;

template <int Length>
KILN_DETAIL_INLINE index_t tiles_in(index_t extent) noexcept {
  return ((extent < 0 ? 0 : extent) + (Length - 1)) / Length;
}

/// One matrix of an array, cut into tiles.
template <class T, int Rank, int Rows, int Columns>
struct tiled_matrix {
  using shared = shared_tile<T, Rows, Columns>;
  static constexpr unsigned width = panel_width<T, Columns>;

  view<const T, Rank> array;
  index_t leading[max_rank - 2] = {};

  KILN_DETAIL_INLINE index_t tile_rows() const noexcept {
    return tiles_in<Rows>(array.shape(Rank - 2));
  }
  KILN_DETAIL_INLINE index_t tile_columns() const noexcept {
    return tiles_in<Columns>(array.shape(Rank - 1));
  }

  /// A tile far outside holds the same zeros as one just outside, whose place cannot overflow.
  KILN_DETAIL_INLINE position corner_of(position tile) const noexcept {
    return {clamp<index_t>(tile.row, -1, tile_rows()) * Rows,
            clamp<index_t>(tile.column, -1, tile_columns()) * Columns};
  }

  /// Has no rows if a leading index is outside the array.
  KILN_DETAIL_INLINE view<const T, 2> matrix() const noexcept {
    bool exists = true;
    std::uint64_t offset = 0;
    for (int d = 0; d < Rank - 2; ++d) {
      exists &= leading[d] >= 0 && leading[d] < array.shape(d);
      offset +=
          static_cast<std::uint64_t>(leading[d]) * static_cast<std::uint64_t>(array.byte_stride(d));
    }
    return {advance_bytes(array.data(), exists ? static_cast<index_t>(offset) : 0),
            geometry<2>{{exists ? array.shape(Rank - 2) : 0, array.shape(Rank - 1)},
                        {array.byte_stride(Rank - 2), array.byte_stride(Rank - 1)}}};
  }

  /// A launch has one set of maps for all architectures, so those that cannot use any ask for none.
  KILN_DETAIL_INLINE const void* tensor_map() const noexcept {
    if (target::sm() < 90)
      return nullptr;
    return __kiln_tensor_map(array.data(), sizeof(T), Rows, width, Rank, extent<0>(), extent<1>(),
                             extent<2>(), extent<3>(), extent<4>(), stride<0>(), stride<1>(),
                             stride<2>(), stride<3>(), stride<4>());
  }

  /// Has the tensor memory accelerator copy a tile, a panel at a time, and tell `barrier`.
  KILN_DETAIL_INLINE void request(const void* map, position corner, std::uint32_t to,
                                  std::uint32_t barrier) const noexcept {
    int at[Rank] = {static_cast<int>(corner.column), static_cast<int>(corner.row)};
    for (int d = 0; d < Rank - 2; ++d)
      at[Rank - 1 - d] = static_cast<int>(clamp<index_t>(leading[d], -1, array.shape(d)));
    KILN_DETAIL_EACH_REGISTER
    for (unsigned panel = 0; panel < Columns * sizeof(T) / width; ++panel) {
      if (target::sm() >= 90)
        ptx<"cp.async.bulk.tensor.%4d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], "
            "[%1, %2], [%3];">(to + panel * Rows * width, map, at, barrier, immediate<Rank>);
      at[0] += width / sizeof(T);
    }
  }

private:
  template <int D>
  KILN_DETAIL_INLINE index_t extent() const noexcept {
    return D < Rank ? array.shape(D) : 0;
  }
  template <int D>
  KILN_DETAIL_INLINE index_t stride() const noexcept {
    return D < Rank ? array.byte_stride(D) : 0;
  }
};

template <class Matrix, bool Downwards>
struct tile_run {
  static constexpr index_t length =
      Downwards ? Matrix::shared::row_count : Matrix::shared::column_count;

  Matrix source;
  position corner; ///< of the first tile, in elements
  index_t count;

  KILN_DETAIL_INLINE position corner_of(index_t step) const noexcept {
    return Downwards ? position{corner.row + step * length, corner.column}
                     : position{corner.row, corner.column + step * length};
  }
  /// How many tiles end before the matrix does.
  KILN_DETAIL_INLINE index_t whole_steps() const noexcept {
    return (source.matrix().shape(!Downwards) - (Downwards ? corner.row : corner.column)) / length;
  }
  KILN_DETAIL_INLINE std::uint64_t byte_step() const noexcept {
    return static_cast<std::uint64_t>(source.matrix().byte_stride(!Downwards)) * length;
  }
};

} // namespace detail::tiling

/// Tiles that lie in a row or a column of their matrix.
template <class Matrix, bool Downwards>
class tile_sequence {
public:
  using value_type = typename Matrix::shared;

  KILN_DETAIL_INLINE index_t size() const noexcept { return held_.count; }

  /// No more than the first `count`.
  KILN_DETAIL_INLINE tile_sequence take(index_t count) const noexcept {
    return {held_.source, held_.corner, detail::tiling::clamp<index_t>(count, 0, size())};
  }
  /// Without the first `count`.
  KILN_DETAIL_INLINE tile_sequence drop(index_t count) const noexcept {
    const auto dropped = detail::tiling::clamp<index_t>(count, 0, size());
    return {held_.source, held_.corner_of(dropped), size() - dropped};
  }

private:
  friend detail::tiling::access;
  KILN_DETAIL_INLINE tile_sequence(const Matrix& source, position corner, index_t count) noexcept
      : held_{source, corner, count} {}

  detail::tiling::tile_run<Matrix, Downwards> held_;
};

/// An array whose last two dimensions are cut into tiles. `Open` others have no index yet.
template <class T, int Rank, int Rows, int Columns, int Open = Rank - 2>
class tile_grid {
  using matrix = detail::tiling::tiled_matrix<T, Rank, Rows, Columns>;

public:
  /// Chooses along the first dimension that has no index yet.
  KILN_DETAIL_INLINE auto operator[](index_t index) const noexcept
      KILN_DETAIL_REFUSE_IF("these tiles are one matrix already; choose with row() or column()",
                            Open == 0) {
    detail::__kiln_check_index(index, held_.array.shape(Rank - 2 - Open));
    matrix chosen = held_;
    chosen.leading[Rank - 2 - Open] = index;
    return detail::tiling::access::make<tile_grid<T, Rank, Rows, Columns, Open - (Open > 0)>>(
        chosen);
  }

#define KILN_DETAIL_REFUSE_OPEN                                                                    \
  KILN_DETAIL_REFUSE_IF("choose a matrix first, with [index] for each dimension but the last two", \
                        Open > 0)
  /// The tiles of the `index`th row of tiles, from left to right.
  KILN_DETAIL_INLINE auto row(index_t index) const noexcept KILN_DETAIL_REFUSE_OPEN {
    return detail::tiling::access::make<tile_sequence<matrix, false>>(
        held_, position{held_.corner_of({index, 0}).row, 0}, held_.tile_columns());
  }
  /// The tiles of the `index`th column of tiles, from top to bottom.
  KILN_DETAIL_INLINE auto column(index_t index) const noexcept KILN_DETAIL_REFUSE_OPEN {
    return detail::tiling::access::make<tile_sequence<matrix, true>>(
        held_, position{0, held_.corner_of({0, index}).column}, held_.tile_rows());
  }
#undef KILN_DETAIL_REFUSE_OPEN

private:
  friend detail::tiling::access;
  KILN_DETAIL_INLINE explicit tile_grid(const matrix& source) noexcept : held_(source) {}

  matrix held_;
};

/// Cuts the last two dimensions of `array` into tiles. Those at its edges are filled with zeros.
template <int Rows, int Columns, class T, int Rank, class Layout>
KILN_DETAIL_INLINE auto tiles(view<T, Rank, Layout> array) noexcept
    KILN_DETAIL_REFUSE_IF("only a view of rank 2 to 5 can be cut into tiles",
                          Rank<2 || Rank> detail::tiling::max_rank) KILN_DETAIL_REFUSE_VOLATILE(T)
        KILN_DETAIL_REFUSE_BAD_SHARED_TILE(std::remove_cv_t<T>, Rows, Columns) {
  using element = std::remove_cv_t<T>;
  return detail::tiling::access::make<tile_grid<element, Rank, Rows, Columns>>(
      detail::tiling::tiled_matrix<element, Rank, Rows, Columns>{detail::tiling::to_read(array)});
}

} // namespace kiln
