// Between a tile in registers and memory. What lies outside a view is neither read nor written.
#pragma once

#include <kiln/detail/tile/shared.hpp>
#include <kiln/detail/tile/window.hpp>

namespace kiln {
namespace detail::tiling {

// The general ways loop over a copy on the stack. Unrolled, they would be most of a kernel's code.

template <class T, int Rows, int Columns>
KILN_DETAIL_INLINE tile<T, Rows, Columns> load_singly(window<const T, Rows, Columns> from, T fill,
                                                      thread_place place) noexcept {
  using mine = held<T, Rows, Columns>;
  T copy[mine::rows][mine::columns];
  KILN_DETAIL_NO_UNROLL
  for (int i = 0; i < mine::rows * mine::columns; ++i) {
    const int r = i / mine::columns, c = i % mine::columns;
    const unsigned row = Rows == 1 ? 0 : place.row(r), column = Columns == 1 ? 0 : place.column(c);
    copy[r][c] = from.has(row, column) ? *from.at(from.offset_of(row, column)) : fill;
  }
  return generate<tile<T, Rows, Columns>>([&](int r, int c) { return copy[r][c]; });
}

template <class T, int Rows, int Columns>
KILN_DETAIL_INLINE void store_singly(window<T, Rows, Columns> to,
                                     const held<T, Rows, Columns>& mine,
                                     thread_place place) noexcept {
  constexpr int rows = held<T, Rows, Columns>::rows, columns = held<T, Rows, Columns>::columns;
  T copy[rows][columns];
  KILN_DETAIL_EACH_REGISTER
  for (int i = 0; i < rows * columns; ++i)
    copy[i / columns][i % columns] = mine(i / columns, i % columns);
  // Of the threads that hold copies, the first stores.
  if ((Rows == 1 && place.row(0) != 0) || (Columns == 1 && place.column(0) != 0))
    return;
  KILN_DETAIL_NO_UNROLL
  for (int i = 0; i < rows * columns; ++i) {
    const unsigned row = place.row(i / columns), column = place.column(i % columns);
    if (to.has(row, column))
      *to.at(to.offset_of(row, column)) = copy[i / columns][i % columns];
  }
}

template <class T, int Rows, int Columns>
KILN_DETAIL_INLINE tile<T, Rows, Columns> load_pairs(window<const T, Rows, Columns> from,
                                                     thread_place place) noexcept {
  auto result = access::make<tile<T, Rows, Columns>>(unset{});
  auto& mine = access::of(result);
  KILN_DETAIL_EACH_REGISTER
  for (int r = 0; r < mine.rows; ++r) {
    const T* const first = from.at(from.offset_of(Rows == 1 ? 0 : place.row(r), place.column(0)));
    KILN_DETAIL_EACH_REGISTER
    for (int c = 0; c < mine.columns; c += 2) {
      const auto pair = packet<T, 2>::read(first + c * 4);
      __builtin_memcpy(static_cast<void*>(&mine(r, c)), &pair, sizeof pair);
    }
  }
  return result;
}

/// Afterwards, word `i` of lane `j` of a quad is what word `j` of lane `i` was.
KILN_DETAIL_INLINE void transpose_in_quad(std::uint32_t (&words)[4], thread_place place) noexcept {
  KILN_DETAIL_EACH_REGISTER
  for (int i = 0; i < 4; ++i) {
    const int flip = 1 + i / 2, low = i % 2 * (3 - flip), high = low + flip;
    const bool is_upper = (place.lane & static_cast<unsigned>(flip)) != 0;
    const std::uint32_t a = words[low], b = words[high];
    const std::uint32_t got = kiln::shfl_xor_sync(full_mask, is_upper ? a : b, flip);
    words[low] = is_upper ? got : a;
    words[high] = is_upper ? b : got;
  }
}

/// How many elements a lane stores at once. A quad's pairs of halves would fill only half of a
/// sector of 32 bytes, so its lanes first trade them.
template <class T, int Columns>
inline constexpr int stored_at_once = sizeof(T) == 2 && Columns % 32 == 0 ? 8 : 2;

template <class T, int Rows, int Columns>
KILN_DETAIL_INLINE void store_packets(window<T, Rows, Columns> to,
                                      const held<T, Rows, Columns>& mine,
                                      thread_place place) noexcept {
  constexpr int count = stored_at_once<T, Columns>;
  constexpr int rows = held<T, Rows, Columns>::rows, packets = Columns / 4 / count;
  KILN_DETAIL_EACH_REGISTER
  for (int r = 0; r < rows; ++r) {
    packet<T, count> pieces[packets];
    KILN_DETAIL_EACH_REGISTER
    for (int p = 0; p < packets; ++p) {
      if constexpr (count == 8) {
        std::uint32_t words[4];
        KILN_DETAIL_EACH_REGISTER
        for (int w = 0; w < 4; ++w)
          __builtin_memcpy(&words[w], &mine(r, p * 8 + w * 2), 4);
        transpose_in_quad(words, place);
        __builtin_memcpy(static_cast<void*>(&pieces[p]), words, 16);
      } else {
        pieces[p] = {{mine(r, p * 2), mine(r, p * 2 + 1)}};
      }
    }
    if (to.rows.has(place.row(r))) {
      T* const first = to.at(to.offset_of(place.row(r), place.in_quad() * count));
      KILN_DETAIL_EACH_REGISTER
      for (int p = 0; p < packets; ++p)
        pieces[p].write(first + p * 4 * count);
    }
  }
}

template <class T, int Rows, int Columns>
KILN_DETAIL_INLINE void store_held(window<T, Rows, Columns> to, const held<T, Rows, Columns>& mine,
                                   thread_place place) noexcept {
  if constexpr (Rows > 1 && Columns > 1 && fits_packets<T>)
    if (to.has_aligned_rows(stored_at_once<T, Columns> * sizeof(T)) && to.columns.count == Columns)
        [[likely]]
      return tiling::store_packets(to, mine, place);
  tiling::store_singly(to, mine, place);
}

} // namespace detail::tiling

/// The elements of `from` whose first is `at`. Those outside it are `fill`.
template <int Rows, int Columns, class T, class Layout>
KILN_DETAIL_INLINE tile<std::remove_cv_t<T>, Rows, Columns>
load(view<T, 2, Layout> from, position at, std::remove_cv_t<T> fill = {}) noexcept
    KILN_DETAIL_REFUSE_VOLATILE(T) KILN_DETAIL_REFUSE_BAD_TILE(std::remove_cv_t<T>, Rows, Columns) {
  namespace tiling = detail::tiling;
  const tiling::window<const std::remove_cv_t<T>, Rows, Columns> part(tiling::to_read(from), at);
  const auto place = tiling::thread_place::mine();
  if constexpr (Columns > 1 && tiling::fits_packets<T>)
    if (part.has_aligned_rows(2 * sizeof(T)) && part.rows.count == Rows &&
        part.columns.count == Columns) [[likely]]
      return tiling::load_pairs(part, place);
  return tiling::load_singly(part, fill, place);
}

/// A single row or column, from a vector.
template <int Rows, int Columns, class T, class Layout>
KILN_DETAIL_INLINE tile<std::remove_cv_t<T>, Rows, Columns>
load(view<T, 1, Layout> from, index_t at, std::remove_cv_t<T> fill = {}) noexcept
    KILN_DETAIL_REFUSE_IF("a view of rank 1 gives a tile of one row or one column",
                          Rows != 1 && Columns != 1) KILN_DETAIL_REFUSE_VOLATILE(T)
        KILN_DETAIL_REFUSE_BAD_TILE(std::remove_cv_t<T>, Rows, Columns) {
  return kiln::load<Rows, Columns>(detail::tiling::as_matrix<Rows == 1, std::remove_volatile_t<T>>(
                                       detail::tiling::to_read(from)),
                                   Rows == 1 ? position{0, at} : position{at, 0}, fill);
}

template <class Shared>
  requires detail::tiling::is_shared<Shared>
KILN_DETAIL_INLINE tile<typename Shared::value_type, Shared::row_count, Shared::column_count>
load(const Shared& from) noexcept
    KILN_DETAIL_REFUSE_BAD_TILE(typename Shared::value_type, Shared::row_count,
                                Shared::column_count) {
  using result = tile<typename Shared::value_type, Shared::row_count, Shared::column_count>;
  const auto place = detail::tiling::thread_place::mine();
  return detail::tiling::generate<result>([&](int r, int c) __attribute__((always_inline)) {
    return from(static_cast<int>(place.row(r)), static_cast<int>(place.column(c)));
  });
}

#define KILN_DETAIL_REFUSE_OTHER_ELEMENTS(TO, FROM)                                                \
  KILN_DETAIL_REFUSE_IF("cannot store to a view of const elements", std::is_const_v<TO>)           \
  KILN_DETAIL_REFUSE_VOLATILE(TO)                                                                  \
  KILN_DETAIL_REFUSE_IF("the tile's elements are not of the type that is stored here; convert "    \
                        "them with kiln::cast",                                                    \
                        !std::is_same_v<std::remove_cv_t<TO>, FROM>)

/// Puts the first element of `from` at `at`, and leaves out what falls outside `to`.
template <class To, class Layout, class T, int Rows, int Columns>
KILN_DETAIL_INLINE void store(view<To, 2, Layout> to, position at,
                              const tile<T, Rows, Columns>& from) noexcept
    KILN_DETAIL_REFUSE_OTHER_ELEMENTS(To, T) {
  namespace tiling = detail::tiling;
  if constexpr (std::is_same_v<To, T>) {
    // One lane may store what another has loaded, or is going to load.
    constexpr bool crosses_lanes = Columns == 1 || tiling::stored_at_once<T, Columns> != 2;
    if constexpr (crosses_lanes)
      syncwarp();
    tiling::store_held(tiling::window<T, Rows, Columns>(to, at), tiling::access::of(from),
                       tiling::thread_place::mine());
    if constexpr (crosses_lanes)
      syncwarp();
  }
}

template <class To, class Layout, class T, int Rows, int Columns>
KILN_DETAIL_INLINE void store(view<To, 1, Layout> to, index_t at,
                              const tile<T, Rows, Columns>& from) noexcept
    KILN_DETAIL_REFUSE_OTHER_ELEMENTS(To, T)
        KILN_DETAIL_REFUSE_IF("a view of rank 1 takes a tile of one row or one column",
                              Rows != 1 && Columns != 1) {
  if constexpr (std::is_same_v<To, T>)
    kiln::store(detail::tiling::as_matrix<Rows == 1, T>(to),
                Rows == 1 ? position{0, at} : position{at, 0}, from);
}

/// Call `syncthreads` before any thread reads `to`.
template <class Shared, class T, int Rows, int Columns>
  requires detail::tiling::is_shared<Shared>
KILN_DETAIL_INLINE void store(const Shared& to, const tile<T, Rows, Columns>& from) noexcept
    KILN_DETAIL_REFUSE_OTHER_ELEMENTS(typename Shared::value_type, T)
        KILN_DETAIL_REFUSE_IF("the shared tile has another shape; choose a part with its rows() "
                              "or columns()",
                              Shared::row_count != Rows || Shared::column_count != Columns) {
  namespace tiling = detail::tiling;
  const auto place = tiling::thread_place::mine();
  const auto& mine = tiling::access::of(from);
  constexpr int count = tiling::is_transposed<Shared> ? 1 : 2;
  KILN_DETAIL_EACH_REGISTER
  for (int i = 0; i < mine.rows * mine.columns; i += count) {
    const int r = i / mine.columns, c = i % mine.columns;
    tiling::packet<T, count> piece;
    __builtin_memcpy(static_cast<void*>(&piece), &mine(r, c), sizeof piece);
    piece.write(tiling::address_in(to, place.row(r), place.column(c)));
  }
  tiling::publish_shared_writes();
}
#undef KILN_DETAIL_REFUSE_OTHER_ELEMENTS

} // namespace kiln
