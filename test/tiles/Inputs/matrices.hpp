// Seeded matrices in every kind of layout, with a margin that shows stray reads and writes.
#pragma once

#include "check.hpp"

#include <kiln/kiln.hpp>
#include <kiln/tile.hpp>

#include <vector>

using kiln::index_t, kiln::tile, kiln::view;

inline index_t random_below(index_t bound) {
  static std::uint64_t state = 17;
  state = state * 6364136223846793005 + 1442695040888963407;
  return static_cast<index_t>(state >> 33) % bound;
}

/// The first allows the tensor memory accelerator, whatever the size.
enum class layout : std::uint8_t { aligned, packed, shifted, by_columns, backwards, spread };
inline constexpr int layouts = 6;

template <class T>
class matrix {
public:
  /// Small integers, whose products add up exactly in any type and order.
  matrix(index_t rows, index_t columns, layout how) : shape_{rows, columns} {
    const index_t pitch = (columns + 31) / 16 * 16;
    const index_t strides[][2] = {{pitch, 1},    {columns, 1}, {pitch, 1},
                                  {1, rows + 1}, {-pitch, 1},  {3 * columns, 2}};
    strides_[0] = strides[static_cast<int>(how)][0];
    strides_[1] = strides[static_cast<int>(how)][1];
    first_ = margin + (how == layout::shifted) + (how == layout::backwards ? rows * pitch : 0);
    memory_.assign(2 * margin + (rows + 1) * 3 * pitch, T(stray));
    for (index_t i = 0; i < rows * columns; ++i)
      (*this)(i / columns, i % columns) = T(random_below(7) - (std::is_unsigned_v<T> ? 0 : 3));
    device_ = kiln::to_device(memory_);
  }

  T& operator()(index_t row, index_t column) {
    return memory_[first_ + row * strides_[0] + column * strides_[1]];
  }
  bool has(index_t row, index_t column) const {
    return row >= 0 && row < shape_[0] && column >= 0 && column < shape_[1];
  }
  T at_or(index_t row, index_t column, T fill) {
    return has(row, column) ? (*this)(row, column) : fill;
  }

  view<T, 2> on_device() { return kiln::device_view(device_.data() + first_, shape_, strides_); }

  /// In how many elements, margins included, the device's copy differs from the host's.
  int differences() const {
    const std::vector<T> result = kiln::to_host(device_);
    int count = 0;
    for (std::size_t i = 0; i < result.size(); ++i)
      count += result[i] != memory_[i];
    return count;
  }

private:
  static constexpr index_t margin = 256;
  static constexpr int stray = 96;

  index_t shape_[2];
  index_t strides_[2];
  index_t first_;
  std::vector<T> memory_;
  kiln::device_array<T> device_;
};

/// Each round has a layout of its own, until all have had one.
inline layout layout_of_round(int round) {
  return static_cast<layout>(round < layouts ? round : random_below(2) * random_below(layouts));
}

/// A program's argument is its number of rounds.
inline int rounds_of(int argc, char** argv) {
  return argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : layouts;
}
