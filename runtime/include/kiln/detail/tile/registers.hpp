// `tile`: a matrix in the registers of a warpgroup, laid out as the tensor cores want it.
#pragma once

#include <kiln/detail/tile/primitives.hpp>

namespace kiln {

template <class T, int Rows, int Columns>
class tile;

namespace detail::tiling {

template <class T>
inline constexpr bool is_tile = false;
template <class T, int Rows, int Columns>
inline constexpr bool is_tile<tile<T, Rows, Columns>> = true;

template <int Rows>
inline constexpr bool fits_rows = Rows == 1 || (Rows > 0 && Rows <= 256 && Rows % slab_rows == 0);
template <int Columns>
inline constexpr bool fits_columns =
    Columns == 1 || (Columns > 0 && Columns <= 256 && Columns % 8 == 0);
template <class T>
concept element = std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>;

#define KILN_DETAIL_TILE_ROWS "a tile has 1, 64, 128, 192 or 256 rows"
#define KILN_DETAIL_TILE_COLUMNS "a tile has one column, or a multiple of 8 up to 256"
#define KILN_DETAIL_TILE_ELEMENTS                                                                  \
  "a tile's elements are trivially copyable, and have a default constructor"
/// For a function that makes a tile. The class's own assertions would be followed by more errors.
#define KILN_DETAIL_REFUSE_BAD_TILE(T, ROWS, COLUMNS)                                              \
  KILN_DETAIL_REFUSE_IF(KILN_DETAIL_TILE_ROWS, !detail::tiling::fits_rows<ROWS>)                   \
  KILN_DETAIL_REFUSE_IF(KILN_DETAIL_TILE_COLUMNS, !detail::tiling::fits_columns<COLUMNS>)          \
  KILN_DETAIL_REFUSE_IF(KILN_DETAIL_TILE_ELEMENTS, !detail::tiling::element<T>)

/// One thread's part of a tile. It has two neighbouring columns of every eight, in two rows of each
/// slab. Each thread that would have a part of a single row or column has a copy of that part.
template <class T, int Rows, int Columns>
struct held {
  static constexpr int slabs = Rows < slab_rows ? 1 : Rows / slab_rows;
  static constexpr int slab_height = Rows == 1 ? 1 : 2;
  static constexpr int rows = slabs * slab_height;
  static constexpr int columns = Columns < 8 ? 1 : Columns / 4;

  /// Repeats a single row or column.
  KILN_DETAIL_INLINE T& operator()(int row, int column) noexcept {
    const int r = Rows == 1 ? 0 : row;
    return values[r / 2]
                 [Columns == 1 ? r % 2 : (column / 2 * slab_height + r % 2) * 2 + column % 2];
  }
  KILN_DETAIL_INLINE const T& operator()(int row, int column) const noexcept {
    return const_cast<held&>(*this)(row, column);
  }

  T values[slabs][slab_height * columns];
};

struct unset {};

struct access {
  template <class Tile>
  KILN_DETAIL_INLINE static auto& of(Tile& whole) noexcept {
    return whole.held_;
  }
  template <class Tile, class... Arguments>
  KILN_DETAIL_INLINE static Tile make(const Arguments&... arguments) noexcept {
    return Tile(arguments...);
  }
};

/// The tile of which this thread holds `element(row, column)`, in its own numbering.
template <class Tile, class Element>
KILN_DETAIL_INLINE Tile generate(const Element& element) {
  Tile result = access::make<Tile>(unset{});
  auto& mine = access::of(result);
  KILN_DETAIL_EACH_REGISTER
  for (int i = 0; i < mine.rows * mine.columns; ++i)
    mine(i / mine.columns, i % mine.columns) = element(i / mine.columns, i % mine.columns);
  return result;
}

} // namespace detail::tiling

/// Each thread of a warpgroup holds a part, so all 128 must do the same with it.
template <class T, int Rows, int Columns>
class tile {
  static_assert(detail::tiling::fits_rows<Rows>, KILN_DETAIL_TILE_ROWS);
  static_assert(detail::tiling::fits_columns<Columns>, KILN_DETAIL_TILE_COLUMNS);
  static_assert(detail::tiling::element<T>, KILN_DETAIL_TILE_ELEMENTS);

public:
  using value_type = T;
  static constexpr int row_count = Rows;
  static constexpr int column_count = Columns;

  /// Zeros.
  KILN_DETAIL_INLINE tile() noexcept : held_{} {}

  KILN_DETAIL_INLINE explicit tile(T each) noexcept
      : tile(detail::tiling::generate<tile>([&](int, int) { return each; })) {}

  /// Repeats a single row or column.
  template <int R, int C>
    requires((R == Rows || R == 1) && (C == Columns || C == 1))
  KILN_DETAIL_INLINE tile(const tile<T, R, C>& line) noexcept
      : tile(detail::tiling::generate<tile>(detail::tiling::access::of(line))) {}

private:
  friend detail::tiling::access;
  KILN_DETAIL_INLINE explicit tile(detail::tiling::unset /*tag*/) noexcept {}

  detail::tiling::held<T, Rows, Columns> held_;
};

/// A column that counts from `first`.
template <int Rows, detail::integer Index = int>
KILN_DETAIL_INLINE tile<Index, Rows, 1> row_indices(Index first = 0) noexcept
    KILN_DETAIL_REFUSE_BAD_TILE(Index, Rows, 1) {
  const auto place = detail::tiling::thread_place::mine();
  return detail::tiling::generate<tile<Index, Rows, 1>>([&](int row, int) {
    return static_cast<Index>(first + static_cast<Index>(Rows == 1 ? 0 : place.row(row)));
  });
}

/// A row that counts from `first`.
template <int Columns, detail::integer Index = int>
KILN_DETAIL_INLINE tile<Index, 1, Columns> column_indices(Index first = 0) noexcept
    KILN_DETAIL_REFUSE_BAD_TILE(Index, 1, Columns) {
  auto place = detail::tiling::thread_place::mine();
  place.lane = detail::tiling::pinned(place.lane);
  return detail::tiling::generate<tile<Index, 1, Columns>>([&](int, int column) {
    return static_cast<Index>(first + static_cast<Index>(Columns == 1 ? 0 : place.column(column)));
  });
}

} // namespace kiln
