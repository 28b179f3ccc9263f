// The operands of a product: which types go together, and each lane's words of them.
//
// One instruction takes 32 bytes of the depth, the dimension that is summed over. The other
// dimension of an operand is its breadth.
#pragma once

#include <kiln/detail/tile/shared.hpp>
#include <kiln/float8.hpp>

namespace kiln::detail::tiling {

inline constexpr unsigned step_bytes = 32;

enum class operand_kind : std::uint8_t { none, f16, bf16, tf32, byte, fp8 };

template <class T>
inline constexpr operand_kind kind_of =
    std::is_same_v<T, float16>                                          ? operand_kind::f16
    : std::is_same_v<T, bfloat16>                                       ? operand_kind::bf16
    : std::is_same_v<T, float>                                          ? operand_kind::tf32
    : std::is_same_v<T, std::int8_t> || std::is_same_v<T, std::uint8_t> ? operand_kind::byte
    : any_float8<T>                                                     ? operand_kind::fp8
                                                                        : operand_kind::none;

template <class T>
using sum_of = std::conditional_t<kind_of<T> == operand_kind::byte, std::int32_t, float>;

template <class T>
inline constexpr const char* ptx_name = std::is_same_v<T, float16>        ? ".f16"
                                        : std::is_same_v<T, bfloat16>     ? ".bf16"
                                        : std::is_same_v<T, float>        ? ".tf32"
                                        : std::is_same_v<T, std::int8_t>  ? ".s8"
                                        : std::is_same_v<T, std::uint8_t> ? ".u8"
                                        : std::is_same_v<T, float8_e4m3>  ? ".e4m3"
                                                                          : ".e5m2";
template <class T>
inline constexpr const char* ptx_sum_name = kind_of<T> == operand_kind::byte ? ".s32" : ".f32";

template <std::size_t Size>
struct text_builder {
  constexpr text_builder& operator<<(const char* piece) {
    while (*piece != '\0')
      text.characters[length++] = *piece++;
    return *this;
  }
  constexpr text_builder& operator<<(int number) {
    if (number >= 10)
      *this << number / 10;
    text.characters[length++] = static_cast<char>('0' + number % 10);
    return *this;
  }

  ptx_text<Size> text;
  std::size_t length = 0;
};

/// Whether the depth runs along the rows as they are stored.
template <class Shared, bool IsLeft>
inline constexpr bool is_depth_major = is_transposed<Shared> != IsLeft;

/// Four matrices of 8 × 16 bytes, which are 16 lines of a shared operand from `line` on, for one
/// step. A lane gets a word of each, in the order that `mma.sync` has for that side. Without
/// `has_sixteen`, the second eight lines repeat the first.
template <bool IsLeft, class Shared>
KILN_DETAIL_INLINE void load_fragment(std::uint32_t (&words)[4], const Shared& shared,
                                      unsigned line, int step, bool has_sixteen,
                                      thread_place place) noexcept {
  using T = typename Shared::value_type;
  const auto memory = panels_of(shared);
  const auto line_of = [&](unsigned matrix) {
    return line + (has_sixteen ? (IsLeft ? matrix % 2 : matrix / 2) * 8 : 0);
  };
  const auto byte_of = [&](unsigned matrix) {
    return static_cast<unsigned>(step) * step_bytes + (IsLeft ? matrix / 2 : matrix % 2) * 16;
  };
  const unsigned matrix = place.lane / 8, row = place.lane % 8;
  if constexpr (is_depth_major<Shared, IsLeft>) {
    if (target::sm() >= 80)
      ptx<"ldmatrix.sync.aligned.m8n8.x4.shared.b16 %0, [%1];">(
          ptx_out(words), shared_address(memory.at(line_of(matrix) + row, byte_of(matrix))));
  } else if constexpr (sizeof(T) == 2) {
    if (target::sm() >= 80)
      ptx<"ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 %0, [%1];">(
          ptx_out(words),
          shared_address(memory.at(byte_of(matrix) / 2 + row, line_of(matrix) * 2)));
  } else {
    constexpr unsigned size = sizeof(T);
    KILN_DETAIL_EACH_REGISTER
    for (unsigned m = 0; m < 4; ++m) {
      packet<T, 4 / size> word;
      KILN_DETAIL_EACH_REGISTER
      for (unsigned e = 0; e < 4 / size; ++e) {
        const unsigned depth = (byte_of(m) + place.in_quad() * 4) / size + e;
        word.elements[e] =
            packet<T, 1>::read(memory.at(depth, (line_of(m) + place.quad()) * size)).elements[0];
      }
      words[m] = __builtin_bit_cast(std::uint32_t, word);
    }
  }
}

/// The same for one slab of a left operand in registers. A lane needs four adjacent bytes of a row,
/// which only for halves are the two elements that it holds.
template <class T, int Rows, int Depth>
KILN_DETAIL_INLINE void take_fragment(std::uint32_t (&words)[4], const held<T, Rows, Depth>& mine,
                                      int slab, int step, thread_place place) noexcept {
  const auto from_lane = [](std::uint32_t word, unsigned lane) {
    return kiln::shfl_sync(full_mask, word, static_cast<int>(lane), 4);
  };
  const unsigned lane = place.in_quad();
  KILN_DETAIL_EACH_REGISTER
  for (int m = 0; m < 4; ++m) {
    const int row = slab * 2 + m % 2, piece = step * 2 + m / 2;
    if constexpr (sizeof(T) == 2) {
      __builtin_memcpy(&words[m], &mine(row, piece * 2), 4);
    } else if constexpr (sizeof(T) == 4) {
      const unsigned holder = (m < 2 ? 0 : 2) + lane / 2;
      const auto even = from_lane(__builtin_bit_cast(std::uint32_t, mine(row, step * 2)), holder);
      const auto odd =
          from_lane(__builtin_bit_cast(std::uint32_t, mine(row, step * 2 + 1)), holder);
      words[m] = lane % 2 == 0 ? even : odd;
    } else {
      const packet<T, 4> four = {{mine(row, piece * 4), mine(row, piece * 4 + 1),
                                  mine(row, piece * 4 + 2), mine(row, piece * 4 + 3)}};
      const auto word = __builtin_bit_cast(std::uint32_t, four);
      const unsigned shift = lane / 2 * 16;
      words[m] = (from_lane(word, lane % 2 * 2) >> shift & 0xffff) |
                 from_lane(word, lane % 2 * 2 + 1) >> shift << 16;
    }
  }
}

/// The types and extents of `left` times `right`.
template <class Left, class Right>
struct product {
  using a = typename Left::value_type;
  using b = typename Right::value_type;
  using sum = sum_of<a>;
  using result = tile<sum, Left::row_count, Right::column_count>;
  using sums = held<sum, Left::row_count, Right::column_count>;

  static constexpr int slabs = Left::row_count / slab_rows;
  static constexpr int columns = Right::column_count;
  static constexpr int depth = Left::column_count;
  static constexpr int step_depth = step_bytes / sizeof(a);
  static constexpr int steps = depth / step_depth;
};

} // namespace kiln::detail::tiling
