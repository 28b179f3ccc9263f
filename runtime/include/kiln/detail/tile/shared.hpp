// `shared_tile`: a matrix in shared memory, laid out as the tensor cores and the tensor memory
// accelerator want it.
//
// It is cut into panels of 128, 64 or 32 bytes a row, which follow each other. Within a row, the
// pieces of 16 bytes change places by the row's number, so that a column is spread over all banks.
#pragma once

#include <kiln/detail/tile/registers.hpp>

namespace kiln {
namespace detail::tiling {

template <class T, int Columns>
inline constexpr int panel_width = Columns * sizeof(T) % 128 == 0  ? 128
                                   : Columns * sizeof(T) % 64 == 0 ? 64
                                                                   : 32;

template <int Rows>
inline constexpr bool fits_shared_rows = Rows > 0 && Rows <= 256 && Rows % 8 == 0;
template <class T, int Columns>
inline constexpr bool fits_shared_columns =
    Columns > 0 && Columns <= 1024 && Columns* int{sizeof(T)} % 32 == 0;

/// Whether each part of `Count` columns is whole panels, or lies within one.
template <class T, int Columns, int Width, int Count>
inline constexpr bool divides_columns =
    fits_shared_columns<T, Count> && Columns % Count == 0 &&
    (Count * int{sizeof(T)} % Width == 0 || Width % (Count * int{sizeof(T)}) == 0);

#define KILN_DETAIL_SHARED_ROWS "a shared tile has a multiple of 8 rows, up to 256"
#define KILN_DETAIL_SHARED_COLUMNS                                                                 \
  "a shared tile's rows are a multiple of 32 bytes long, with up to 1024 elements"
#define KILN_DETAIL_SHARED_ELEMENTS                                                                \
  "a shared tile's elements are those of a tile, and have 1, 2, 4 or 8 bytes"
#define KILN_DETAIL_REFUSE_BAD_SHARED_TILE(T, ROWS, COLUMNS)                                       \
  KILN_DETAIL_REFUSE_IF(KILN_DETAIL_SHARED_ELEMENTS,                                               \
                        !detail::tiling::element<T> || !detail::tiling::fits_packets<T>)           \
  KILN_DETAIL_REFUSE_IF(KILN_DETAIL_SHARED_ROWS, !detail::tiling::fits_shared_rows<ROWS>)          \
  KILN_DETAIL_REFUSE_IF(KILN_DETAIL_SHARED_COLUMNS,                                                \
                        !detail::tiling::fits_shared_columns<T, COLUMNS>)
#define KILN_DETAIL_REFUSE_BAD_ROW_PARTS(ROWS)                                                     \
  KILN_DETAIL_REFUSE_IF(                                                                           \
      "a shared tile's stored rows divide only into equal parts of a multiple of 8",               \
      !detail::tiling::fits_shared_rows<Count> || ROWS % Count != 0)
#define KILN_DETAIL_REFUSE_BAD_COLUMN_PARTS(COLUMNS, WIDTH)                                        \
  KILN_DETAIL_REFUSE_IF("a shared tile's stored columns divide only into equal parts of 32 or 64 " \
                        "bytes, or of a multiple of 128",                                          \
                        !detail::tiling::divides_columns<value_type, COLUMNS, WIDTH, Count>)

/// With the room up to the next tile.
template <class T, int Rows, int Columns>
inline constexpr std::uint32_t shared_bytes = (sizeof(T) * Rows * Columns + 1023) / 1024 * 1024;

/// Whole groups of eight rows of a tile, from one of its columns on.
template <unsigned Width>
struct panels {
  static constexpr unsigned width = Width;

  char* start;
  unsigned pitch;      ///< from one panel to the next
  unsigned first_byte; ///< of a row

  /// As if no piece had changed places.
  KILN_DETAIL_INLINE unsigned plain_offset(unsigned row, unsigned byte) const noexcept {
    const unsigned across = first_byte + byte;
    return across / Width * pitch + row * Width + across % Width;
  }

  KILN_DETAIL_INLINE char* at(unsigned row, unsigned byte) const noexcept {
    const unsigned across = first_byte + byte;
    const unsigned flipped = row % 8 / (128 / Width) * 16;
    return start + (across / Width * pitch + row * Width + ((across % Width) ^ flipped));
  }
};

} // namespace detail::tiling

/// Refers to the elements, as a view does. `Width` is Kiln's business.
template <class T, int Rows, int Columns, int Width = detail::tiling::panel_width<T, Columns>>
class shared_tile {
  static_assert(detail::tiling::fits_shared_rows<Rows>, KILN_DETAIL_SHARED_ROWS);
  static_assert(detail::tiling::fits_shared_columns<T, Columns>, KILN_DETAIL_SHARED_COLUMNS);
  static_assert(detail::tiling::element<T> && detail::tiling::fits_packets<T>,
                KILN_DETAIL_SHARED_ELEMENTS);

public:
  using value_type = T;
  static constexpr int row_count = Rows;
  static constexpr int column_count = Columns;

  /// `const`, so that assigning to it is an error even if `T` is a class.
  KILN_DETAIL_INLINE const T operator()(int row, int column) const noexcept {
    detail::__kiln_check_index(row, Rows);
    detail::__kiln_check_index(column, Columns);
    return detail::tiling::packet<T, 1>::read(
               held_.at(static_cast<unsigned>(row),
                        static_cast<unsigned>(column) * unsigned{sizeof(T)}))
        .elements[0];
  }

  /// The rows from `part * Count` on.
  template <int Count = 64>
  KILN_DETAIL_INLINE shared_tile<T, Count, Columns, Width> rows(int part) const noexcept
      KILN_DETAIL_REFUSE_BAD_ROW_PARTS(Rows) {
    detail::__kiln_check_index(part, Rows / Count);
    auto some = held_;
    some.start += static_cast<unsigned>(part * Count * Width);
    return detail::tiling::access::make<shared_tile<T, Count, Columns, Width>>(some);
  }

  /// The columns from `part * Count` on.
  template <int Count = 64>
  KILN_DETAIL_INLINE shared_tile<T, Rows, Count, Width> columns(int part) const noexcept
      KILN_DETAIL_REFUSE_BAD_COLUMN_PARTS(Columns, Width) {
    detail::__kiln_check_index(part, Columns / Count);
    auto some = held_;
    const unsigned bytes = static_cast<unsigned>(part * Count) * unsigned{sizeof(T)};
    if constexpr (Count * sizeof(T) % Width == 0)
      some.start += bytes / Width * some.pitch;
    else
      some.first_byte += bytes;
    return detail::tiling::access::make<shared_tile<T, Rows, Count, Width>>(some);
  }

private:
  friend detail::tiling::access;
  KILN_DETAIL_INLINE explicit shared_tile(detail::tiling::panels<Width> memory) noexcept
      : held_(memory) {}
  KILN_DETAIL_INLINE explicit shared_tile(void* memory) noexcept
      : held_{static_cast<char*>(memory), Rows * Width, 0} {}

  detail::tiling::panels<Width> held_;
};

/// The same elements as the shared tile `Stored`, with rows and columns exchanged.
template <class Stored>
class transposed_tile;
template <class T, int Rows, int Columns, int Width>
class transposed_tile<shared_tile<T, Rows, Columns, Width>> {
  template <int R, int C>
  using stored_as = shared_tile<T, R, C, Width>;

public:
  using value_type = T;
  static constexpr int row_count = Columns;
  static constexpr int column_count = Rows;

  KILN_DETAIL_INLINE explicit transposed_tile(stored_as<Rows, Columns> stored) noexcept
      : held_(stored) {}

  KILN_DETAIL_INLINE const T operator()(int row, int column) const noexcept {
    return held_(column, row);
  }
  template <int Count = 64>
  KILN_DETAIL_INLINE transposed_tile<stored_as<Rows, Count>> rows(int part) const noexcept
      KILN_DETAIL_REFUSE_BAD_COLUMN_PARTS(Columns, Width) {
    return transposed_tile<stored_as<Rows, Count>>(held_.template columns<Count>(part));
  }
  template <int Count = 64>
  KILN_DETAIL_INLINE transposed_tile<stored_as<Count, Columns>> columns(int part) const noexcept
      KILN_DETAIL_REFUSE_BAD_ROW_PARTS(Rows) {
    return transposed_tile<stored_as<Count, Columns>>(held_.template rows<Count>(part));
  }

private:
  friend detail::tiling::access;

  stored_as<Rows, Columns> held_;
};
#undef KILN_DETAIL_REFUSE_BAD_ROW_PARTS
#undef KILN_DETAIL_REFUSE_BAD_COLUMN_PARTS

template <class T, int Rows, int Columns, int Width>
KILN_DETAIL_INLINE auto transposed(shared_tile<T, Rows, Columns, Width> stored) noexcept {
  return transposed_tile<decltype(stored)>(stored);
}
template <class Stored>
KILN_DETAIL_INLINE Stored transposed(transposed_tile<Stored> turned) noexcept {
  return detail::tiling::access::of(turned);
}

/// Uninitialised, and the same for all threads of the block. Each call in the source has memory of
/// its own, so a call in a loop gives the same memory each time.
template <class T, int Rows, int Columns>
KILN_DETAIL_INLINE shared_tile<T, Rows, Columns> make_shared_tile() noexcept
    KILN_DETAIL_REFUSE_BAD_SHARED_TILE(T, Rows, Columns) {
  __kiln_use_tiles();
  return detail::tiling::access::make<shared_tile<T, Rows, Columns>>(
      __kiln_tile_memory(detail::tiling::shared_bytes<T, Rows, Columns>));
}

namespace detail::tiling {

template <class T>
inline constexpr bool is_transposed = false;
template <class Stored>
inline constexpr bool is_transposed<transposed_tile<Stored>> = true;

template <class T>
inline constexpr bool is_shared = is_transposed<T>;
template <class T, int Rows, int Columns, int Width>
inline constexpr bool is_shared<shared_tile<T, Rows, Columns, Width>> = true;

template <class Shared>
KILN_DETAIL_INLINE auto panels_of(const Shared& shared) noexcept {
  if constexpr (is_transposed<Shared>)
    return access::of(access::of(shared));
  else
    return access::of(shared);
}

template <class Shared>
KILN_DETAIL_INLINE char* address_in(const Shared& shared, unsigned row, unsigned column) noexcept {
  constexpr unsigned size = sizeof(typename Shared::value_type);
  return is_transposed<Shared> ? panels_of(shared).at(column, row * size)
                               : panels_of(shared).at(row, column * size);
}

} // namespace detail::tiling
} // namespace kiln
