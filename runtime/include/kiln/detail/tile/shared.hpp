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
  static_assert(Rows > 0 && Rows <= 256 && Rows % 8 == 0,
                "a shared tile has a multiple of 8 rows, up to 256");
  static_assert(Columns > 0 && Columns <= 1024 && Columns * sizeof(T) % 32 == 0,
                "a shared tile's rows are a multiple of 32 bytes long, with up to 1024 elements");
  static_assert(std::is_trivially_copyable_v<T> && detail::tiling::fits_packets<T>,
                "a shared tile's elements are trivially copyable, and have 1, 2, 4 or 8 bytes");

public:
  using value_type = T;
  static constexpr int row_count = Rows;
  static constexpr int column_count = Columns;

  KILN_DETAIL_INLINE T operator()(int row, int column) const noexcept {
    detail::__kiln_check_index(row, Rows);
    detail::__kiln_check_index(column, Columns);
    return detail::tiling::packet<T, 1>::read(held_.at(row, column * unsigned{sizeof(T)}))
        .elements[0];
  }

  /// The rows from `part * Count` on.
  template <int Count = 64>
  KILN_DETAIL_INLINE shared_tile<T, Count, Columns, Width> rows(int part) const noexcept
      KILN_DETAIL_REFUSE_IF("the shared tile's rows do not divide into parts of this size",
                            Rows % Count != 0) {
    detail::__kiln_check_index(part, Rows / Count);
    auto some = held_;
    some.start += static_cast<unsigned>(part * Count * Width);
    return detail::tiling::access::make<shared_tile<T, Count, Columns, Width>>(some);
  }

  /// The columns from `part * Count` on.
  template <int Count = 64>
  KILN_DETAIL_INLINE shared_tile<T, Rows, Count, Width> columns(int part) const noexcept
      KILN_DETAIL_REFUSE_IF("a shared tile's columns divide only into equal parts of 32 or 64 "
                            "bytes, or of a multiple of 128",
                            Columns % Count != 0 || (Count * sizeof(T) % Width != 0 &&
                                                     Width % (Count * sizeof(T)) != 0)) {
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
class transposed_tile {
public:
  using value_type = typename Stored::value_type;
  static constexpr int row_count = Stored::column_count;
  static constexpr int column_count = Stored::row_count;

  KILN_DETAIL_INLINE explicit transposed_tile(Stored stored) noexcept : held_(stored) {}

  KILN_DETAIL_INLINE value_type operator()(int row, int column) const noexcept {
    return held_(column, row);
  }
  template <int Count = 64>
  KILN_DETAIL_INLINE auto rows(int part) const noexcept {
    return wrap(held_.template columns<Count>(part));
  }
  template <int Count = 64>
  KILN_DETAIL_INLINE auto columns(int part) const noexcept {
    return wrap(held_.template rows<Count>(part));
  }

private:
  friend detail::tiling::access;

  template <class Part>
  KILN_DETAIL_INLINE static transposed_tile<Part> wrap(Part part) noexcept {
    return transposed_tile<Part>(part);
  }

  Stored held_;
};

template <class T, int Rows, int Columns, int Width>
KILN_DETAIL_INLINE auto transposed(shared_tile<T, Rows, Columns, Width> stored) noexcept {
  return transposed_tile(stored);
}
template <class Stored>
KILN_DETAIL_INLINE Stored transposed(transposed_tile<Stored> turned) noexcept {
  return detail::tiling::access::of(turned);
}

/// Uninitialised, and the same for all threads of the block. Each call in the source has memory of
/// its own, so a call in a loop gives the same memory each time.
template <class T, int Rows, int Columns>
KILN_DETAIL_INLINE shared_tile<T, Rows, Columns> make_shared_tile() noexcept {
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
