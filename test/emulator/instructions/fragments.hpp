// Matrices whose elements are spread over a warp's registers, and their products.
#pragma once

#include "emulator/code/decoder.hpp"

namespace kiln::emulator {

struct element_format {
  std::string_view name;
  unsigned bytes;
  double (*value_of)(u32 bits); ///< ignores the bits above the element

  unsigned per_register() const { return 4 / bytes; }
};

/// Of an 8-bit float; `e4m3` or else `e5m2`.
double float8_to_double(u8 bits, bool is_e4m3);
const element_format& take_format(decoder& code, std::string_view choices);

inline constexpr std::string_view factor_formats = "f16 bf16 tf32 e4m3 e5m2 s8 u8";
inline constexpr std::string_view sum_formats = "f32 f16 s32";

/// Each row has room for 32 elements, which is the deepest product.
using matrix = std::vector<std::array<double, 32>>;

/// One warp's part of a product has 16 rows.
struct product_shape {
  static constexpr unsigned rows = 16;
  unsigned columns;
  unsigned depth;

  /// From a modifier such as `.m64n128k16`, which starts with `prefix`.
  static product_shape take(decoder& code, std::string_view prefix);
  /// How many registers hold a matrix with that many elements.
  static unsigned registers(unsigned elements, const element_format& format) {
    return elements / warp_size / format.per_register();
  }
};

/// Reads a factor of 16 or 8 rows. The right one is transposed, so that both are deep along a row.
matrix read_factor(warp& lanes, std::span<const slot> registers, const element_format& format,
                   unsigned rows);

/// The registers of the sums before and after.
struct accumulator {
  const element_format* format;
  std::vector<slot> before;
  std::vector<slot> after;
  bool saturates;

  /// Adds `scale` times the product, or with `keeps` false replaces them by it.
  void add_product(warp& lanes, const matrix& left, const matrix& right, unsigned depth,
                   double scale = 1, bool keeps = true) const;
};

} // namespace kiln::emulator
