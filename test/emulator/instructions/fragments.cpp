// Four neighbouring lanes share a row, so a warp holds eight rows in each register.
#include "emulator/instructions/fragments.hpp"

#include "emulator/instructions/float_formats.hpp"
#include "emulator/instructions/lanewise.hpp"

#include <algorithm>
#include <charconv>

namespace kiln::emulator {
namespace {

constexpr element_format formats[] = {
    {"f32", 4, [](u32 bits) -> double { return std::bit_cast<float>(bits); }},
    {"tf32", 4, [](u32 bits) -> double { return std::bit_cast<float>(bits & 0xffffe000); }},
    {"f16", 2, [](u32 bits) { return half_to_double(bits); }},
    {"bf16", 2, [](u32 bits) { return bfloat_to_double(bits); }},
    {"e4m3", 1, [](u32 bits) { return float8_to_double(bits, true); }},
    {"e5m2", 1, [](u32 bits) { return float8_to_double(bits, false); }},
    {"s32", 4, [](u32 bits) -> double { return static_cast<s32>(bits); }},
    {"s8", 1, [](u32 bits) -> double { return static_cast<s8>(bits); }},
    {"u8", 1, [](u32 bits) -> double { return static_cast<u8>(bits); }},
};

} // namespace

double float8_to_double(u8 bits, bool is_e4m3) {
  if (!is_e4m3)
    return half_to_double(bits << 8);
  // Its fields fit a half's, whose exponent has a bias that is greater by 8.
  return (bits & 0x7f) == 0x7f ? NAN
                               : 256 * half_to_double((bits & 0x80) << 8 | (bits & 0x7f) << 7);
}

const element_format& take_format(decoder& code, std::string_view choices) {
  return *std::ranges::find(formats, code.require_any(choices), &element_format::name);
}

product_shape product_shape::take(decoder& code, std::string_view prefix) {
  const std::string_view text = code.require_starting(prefix);
  product_shape found{};
  const char* const rest =
      std::from_chars(text.begin() + prefix.size(), text.end(), found.columns).ptr;
  if (rest != text.end() && *rest == 'k')
    std::from_chars(rest + 1, text.end(), found.depth);
  if (found.columns % 8 != 0 || found.columns - 1 >= 256 || found.depth - 1 >= 32)
    code.reject(concat("unknown shape '", text, "'"));
  return found;
}

matrix read_factor(warp& lanes, std::span<const slot> registers, const element_format& format,
                   unsigned rows) {
  matrix read(rows);
  const unsigned count = format.per_register();
  const unsigned bands = rows / 8;
  for (unsigned index = 0; index < registers.size(); ++index)
    for (unsigned lane = 0; lane < warp_size; ++lane)
      for (unsigned i = 0; i < count; ++i)
        read[index % bands * 8 + lane / 4][(index / bands * 4 + lane % 4) * count + i] =
            format.value_of(lanes[registers[index]][lane] >> 8 * format.bytes * i);
  return read;
}

/// The sum is made in double precision and rounded once. A GPU cuts off bits of its terms instead.
void accumulator::add_product(warp& lanes, const matrix& left, const matrix& right, unsigned depth,
                              double scale, bool keeps) const {
  const unsigned count = format->per_register();
  const bool is_integer = format->name == "s32";
  const auto to_bits = [&](double sum) -> u64 {
    if (is_integer)
      return static_cast<s64>(saturates ? std::clamp<double>(sum, INT32_MIN, INT32_MAX) : sum);
    return count == 2 ? double_to_half(sum) : to_word(canonical(static_cast<float>(sum)));
  };
  std::vector<row> sums(after.size());
  for (unsigned element = 0; element < after.size() * count; ++element) {
    const unsigned shift = element % count * 16;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto& a = left[element / 2 % 2 * 8 + lane / 4];
      const auto& b = right[element / 4 * 8 + lane % 4 * 2 + element % 2];
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (unsigned k = 0; k < depth; ++k)
        sum += a[k] * b[k];
      const double old =
          keeps ? format->value_of(lanes[before[element / count]][lane] >> shift) : 0;
      sums[element / count][lane] |= to_bits(sum * scale + old) << shift;
    }
  }
  for (std::size_t i = 0; i < after.size(); ++i)
    lanes[after[i]] = sums[i];
}

} // namespace kiln::emulator
