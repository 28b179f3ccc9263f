// The part of a matrix in memory that a tile covers. Any of it may lie outside the matrix.
#pragma once

#include <kiln/detail/tile/primitives.hpp>

namespace kiln::detail::tiling {

/// Which of a tile's rows, or of its columns, the matrix has.
struct covered {
  unsigned first, count;

  template <int Length>
  KILN_DETAIL_INLINE static covered from(index_t start, index_t extent) noexcept {
    extent = extent < 0 ? 0 : extent; // as `rows - start` can be in a last block
    const auto near = clamp<index_t>(start, -Length, extent);
    const auto first = static_cast<unsigned>(near < 0 ? -near : 0);
    return {first, static_cast<unsigned>(clamp<index_t>(extent - near, 0, Length)) - first};
  }

  KILN_DETAIL_INLINE bool has(unsigned index) const noexcept { return index - first < count; }
};

template <class T, int Rows, int Columns>
struct window {
  /// Offsets wrap, since those outside the matrix are never used.
  using offset = std::uint64_t;

  T* data;
  offset corner, row_stride, column_stride;
  covered rows, columns;

  KILN_DETAIL_INLINE window(view<T, 2> matrix, position at) noexcept
      : data(matrix.data()), row_stride(static_cast<offset>(matrix.byte_stride(0))),
        column_stride(static_cast<offset>(matrix.byte_stride(1))),
        rows(covered::from<Rows>(at.row, matrix.shape(0))),
        columns(covered::from<Columns>(at.column, matrix.shape(1))) {
    corner =
        static_cast<offset>(at.row) * row_stride + static_cast<offset>(at.column) * column_stride;
  }

  KILN_DETAIL_INLINE bool has(unsigned row, unsigned column) const noexcept {
    return rows.has(row) && columns.has(column);
  }
  KILN_DETAIL_INLINE offset offset_of(unsigned row, unsigned column) const noexcept {
    return corner + row * row_stride + column * column_stride;
  }
  KILN_DETAIL_INLINE T* at(offset inside) const noexcept {
    return advance_bytes(data, static_cast<index_t>(inside));
  }

  /// Whether each row starts inside the matrix, and can move in pieces of `bytes`.
  KILN_DETAIL_INLINE bool has_aligned_rows(unsigned bytes) const noexcept {
    const offset bits = (reinterpret_cast<offset>(data) + corner) | (Rows == 1 ? 0 : row_stride);
    return column_stride == sizeof(T) && bits % bytes == 0 && columns.first == 0;
  }
};

#define KILN_DETAIL_REFUSE_VOLATILE(T)                                                             \
  KILN_DETAIL_REFUSE_IF("tiles cannot access volatile elements", std::is_volatile_v<T>)

/// `from`, or for a view that is refused, another that causes no further error.
template <class T, int Rank, class Layout>
KILN_DETAIL_INLINE auto to_read(view<T, Rank, Layout> from) noexcept {
  if constexpr (std::is_volatile_v<T>)
    return view<std::remove_volatile_t<T>, Rank, Layout>();
  else
    return from;
}

/// A vector as a matrix of one row, or else of one column.
template <bool IsRow, class T>
KILN_DETAIL_INLINE view<T, 2> as_matrix(view<T> line) noexcept {
  const index_t length = line.shape(0), stride = line.byte_stride(0);
  return {line.data(),
          IsRow ? geometry<2>{{1, length}, {0, stride}} : geometry<2>{{length, 1}, {stride, 0}}};
}

} // namespace kiln::detail::tiling
