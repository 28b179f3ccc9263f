// A warp's matrix instructions, and the conversions to the types that only they use.
#include "emulator/instructions/families.hpp"
#include "emulator/instructions/float_formats.hpp"
#include "emulator/instructions/fragments.hpp"
#include "emulator/instructions/lanewise.hpp"

#include <algorithm>
#include <cstring>

namespace kiln::emulator {
namespace {

void multiply(decoder& code) {
  const product_shape shape = product_shape::take(code, "m16n");
  code.require_any("row");
  code.require_any("col");
  const element_format& sum = take_format(code, sum_formats);
  const element_format& a = take_format(code, factor_formats);
  const element_format& b = take_format(code, factor_formats);
  code.require_any(sum.name);
  if (shape.columns != 8 || a.bytes != b.bytes ||
      (shape.depth * a.bytes != 16 && shape.depth * a.bytes != 32))
    code.reject("unknown shape of 'mma'");

  const unsigned sum_registers = shape.registers(shape.rows * shape.columns, sum);
  const accumulator sums{&sum, code.sources(3, sum_registers), code.results(0, sum_registers),
                         code.take("satfinite")};
  const std::vector<slot> left = code.sources(1, shape.registers(shape.rows * shape.depth, a));
  const std::vector<slot> right = code.sources(2, shape.registers(shape.columns * shape.depth, b));
  emit_for_whole_warp(code, [=, &a, &b](warp& lanes) {
    sums.add_product(lanes, read_factor(lanes, left, a, shape.rows),
                     read_factor(lanes, right, b, shape.columns), shape.depth);
  });
}

/// `ldmatrix` and `stmatrix`. Each matrix is 8 rows of 8 halves, and each lane names one row.
void move_matrices(decoder& code) {
  const bool loads = code.opcode() == "ldmatrix";
  code.require_any("m8n8");
  code.take_type("b16");
  const unsigned count = code.require_any("x1 x2 x4")[1] - '0';
  const bool transposes = code.take("trans");
  const address_operand address = take_address(code, take_space(code), code.operand(loads));
  const std::vector<slot> registers = loads ? code.results(0, count) : code.sources(1, count);
  emit_for_whole_warp(code, [=](warp& lanes) {
    lane_pointers rows;
    for (unsigned lane = 0; lane < 8 * count; ++lane)
      rows[lane] = address.locate_shared(lanes, lane, 16, 16, loads ? access::read : access::write);
    for (unsigned index = 0; index < count; ++index) {
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        for (unsigned half = 0; half < 2; ++half) {
          const unsigned across = lane % 4 * 2 + half;
          std::byte* const stored = transposes ? rows[8 * index + across] + lane / 4 * 2
                                               : rows[8 * index + lane / 4] + across * 2;
          auto* const held =
              reinterpret_cast<std::byte*>(&lanes[registers[index]][lane]) + half * 2;
          std::memcpy(loads ? held : stored, loads ? stored : held, 2);
        }
      }
    }
  });
}

/// Rounds to nearest, and gives the greatest finite number for all that are greater.
u8 double_to_float8(double value, bool is_e4m3) {
  if (std::isnan(value))
    return 0x7f;
  const int fraction_bits = is_e4m3 ? 3 : 2;
  const int least_exponent = is_e4m3 ? -6 : -14;
  const double size = std::min(std::abs(value), is_e4m3 ? 448. : 57344.);
  const int exponent = std::max(std::ilogb(size), least_exponent);
  // The leading one of `units` adds one to the exponent's field, as it should.
  const auto units = static_cast<int>(std::nearbyint(std::ldexp(size, fraction_bits - exponent)));
  return std::signbit(value) << 7 | (((exponent - least_exponent) << fraction_bits) + units);
}

void to_float8(decoder& code, bool is_e4m3) {
  code.require_any("satfinite");
  const ptx::type from = code.take_type("f32 f16x2");
  const bool rectifies = code.take("relu");
  const auto element = [&](unsigned index) {
    const slot value = from.packed ? widen_half(code, element_of(code, code.source(1), index), from)
                                   : code.compute(lanewise([](float a) { return double{a}; }),
                                                  {code.source(2 - index, from)});
    return rectifies ? rectify(code, value) : value;
  };
  code.emit(lanewise([](double low, double high, bool is_e4m3) {
              return double_to_float8(high, is_e4m3) << 8 | double_to_float8(low, is_e4m3);
            }),
            {code.result(), element(0), element(1), code.constant(is_e4m3)});
}

void from_float8(decoder& code, bool is_e4m3) {
  const ptx::type to = code.take_type("f16x2");
  const bool rectifies = code.take("relu");
  for_each_element(code, to, [&](unsigned index) {
    const slot value =
        code.compute(lanewise([](u16 both, u8 shift, bool is_e4m3) {
                       return float8_to_double(both >> shift, is_e4m3);
                     }),
                     {code.source(1), code.constant(8 * index), code.constant(is_e4m3)});
    return narrow_half(code, rectifies ? rectify(code, value) : value, to, "rn");
  });
}

void to_tf32(decoder& code) {
  constexpr u32 dropped = 0x1fff;
  const std::string_view rounding = code.require_any("rna rn rz");
  // `ptxas` makes the first from an integer sum, which leaves a NaN as it is.
  const handler run =
      rounding == "rna"  ? lanewise([](u32 a) {
        return (std::isfinite(std::bit_cast<float>(a)) ? a + 0x1000 : a) & ~dropped;
      })
      : rounding == "rn" ? lanewise([](u32 a) {
          return (std::isnan(std::bit_cast<float>(a)) ? 0x7fffffff : a + 0xfff + (a >> 13 & 1)) &
                 ~dropped;
        })
                         : lanewise([](float a) { return to_word(canonical(a)) & ~dropped; });
  code.emit_plain(run, 1, code.take_type("f32"));
}

} // namespace

bool convert_for_matrices(decoder& code) {
  const std::string_view name = code.take_any("tf32 e4m3x2 e5m2x2");
  if (name.empty())
    return false;
  if (name == "tf32") {
    to_tf32(code);
    return true;
  }
  code.require_any("rn");
  (code.statement().text.ends_with(name) ? from_float8 : to_float8)(code, name == "e4m3x2");
  return true;
}

void add_matrices(opcode_table& table) {
  table.insert({{"mma", multiply}, {"ldmatrix", move_matrices}, {"stmatrix", move_matrices}});
}

} // namespace kiln::emulator
