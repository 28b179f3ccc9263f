// `cvt`. A floating-point source becomes a double first, which is exact.
#include "emulator/instructions/families.hpp"
#include "emulator/instructions/float_formats.hpp"
#include "emulator/instructions/lanewise.hpp"

#include <algorithm>
#include <limits>

namespace kiln::emulator {
namespace {

constexpr std::string_view sources = "u8 u16 u32 u64 s8 s16 s32 s64 f16 bf16 f32 f64";
constexpr std::string_view targets = "u8 u16 u32 u64 s8 s16 s32 s64 f16 bf16 f32 f64 f16x2 bf16x2";
constexpr std::string_view roundings = "rn rz rm rp";
constexpr std::string_view integer_roundings = "rni rzi rmi rpi";

template <class Choose>
handler with_any_integer(const ptx::type& type, Choose choose) {
  if (type.bits == 8)
    return type.is_signed() ? choose(s8()) : choose(u8());
  return with_integer(type, choose);
}

/// The result fills its register, which may be wider than its type.
void between_integers(decoder& code, const ptx::type& to, const ptx::type& from) {
  slot value = code.source(1);
  if (code.take("sat")) {
    const u64 most = low_bits(to.bits - to.is_signed());
    value = code.compute(extend(from), {value});
    if (from.is_signed())
      code.compute(lanewise([](s64 a, s64 low, s64 high) { return std::clamp(a, low, high); }),
                   {value, code.constant(to.is_signed() ? ~most : 0),
                    code.constant(std::min<u64>(most, INT64_MAX))});
    else
      code.compute(lanewise([](u64 a, u64 high) { return std::min(a, high); }),
                   {value, code.constant(most)});
    return;
  }
  if (from.bits < to.bits)
    value = code.compute(extend(from), {value});
  if (from.bits >= to.bits || (from.is_signed() && !to.is_signed() && to.bits < 64))
    code.compute(extend(to), {value});
}

void from_integer(decoder& code, const ptx::type& to, const ptx::type& from) {
  const std::string_view rounding = code.require_any(roundings);
  code.take("ftz"); // No integer is subnormal.
  // Compilers convert from u64 in ways that are right only for rounding to nearest.
  const auto cast = [&]<class T>(T) {
    return from == "u64"
               ? lanewise([](u64 a) { return s64(a) < 0 ? 2 * T(s64(a / 2 | a % 2)) : T(s64(a)); })
               : lanewise([](s64 a) { return T(a); });
  };
  slot value = code.compute(extend(from), {code.source(1)});
  if (to.bits == 16) {
    constexpr u64 low = 0xffffffff;
    value = code.compute(from == "u64"
                             ? lanewise([](u64 a) { return add_to_odd(a & ~low, a & low); })
                             : lanewise([](s64 a) { return add_to_odd(s64(a & ~low), a & low); }),
                         {value});
  } else {
    value = code.compute(to == "f32" ? cast(float()) : cast(double()), {value});
    round_last_step(code, rounding);
  }
  if (code.take("sat"))
    value = saturate(code, value, to == "f32");
  narrow_half(code, value, to, rounding);
}

slot as_double(decoder& code, std::size_t index, const ptx::type& from, bool flushes) {
  slot value = code.source(index, from);
  if (from != "f32")
    return widen_half(code, value, from);
  if (flushes)
    return code.compute(lanewise([](float a) { return double{canonical(a)}; }),
                        {flush(code, value, from)});
  return code.compute(vectorized([](float a) { return double{a}; }), {value});
}

slot round_to_whole(decoder& code, slot value, std::string_view rounding) {
  return code.compute(rounding == "rni"   ? vectorized([](double a) { return std::nearbyint(a); })
                      : rounding == "rzi" ? vectorized([](double a) { return std::trunc(a); })
                      : rounding == "rmi" ? vectorized([](double a) { return std::floor(a); })
                                          : vectorized([](double a) { return std::ceil(a); }),
                      {value});
}

void to_integer(decoder& code, const ptx::type& to, const ptx::type& from) {
  code.take("sat"); // It always saturates.
  const slot whole = round_to_whole(code, as_double(code, 1, from, code.take("ftz")),
                                    code.require_any(integer_roundings));
  const handler run = with_any_integer(to, []<class T>(T) {
    return lanewise([](double a, T for_nan) {
      constexpr T least = std::numeric_limits<T>::min(), most = std::numeric_limits<T>::max();
      return std::isnan(a) ? for_nan : a <= least ? least : a >= double(most) ? most : T(a);
    });
  });
  code.compute(run, {whole, code.constant(from == "f64" || to.bits == 64 ? sign_bit(to) : 0)});
}

/// A NaN that comes from a double keeps its sign and the top of its payload.
slot keep_payload(decoder& code, slot half, slot original, const ptx::type& to) {
  return code.compute(
      lanewise([](u16 rounded, double a, u32 fraction_bits) -> u16 {
        if (!std::isnan(a))
          return rounded;
        const u64 payload = to_word(a) >> (52 - fraction_bits) & low_bits(fraction_bits - 1);
        return std::signbit(a) << 15 | (rounded & ~low_bits(fraction_bits - 1)) | payload;
      }),
      {half, original, code.constant(to.fraction_bits())});
}

void between_floats(decoder& code, const ptx::type& to, const ptx::type& from) {
  const bool flushes = code.take("ftz") && to != "f16"; // As `ptxas` has it.
  const bool saturates = code.take("sat");
  const bool rectifies = to.bits == 16 && code.take("relu");
  const std::string_view to_whole = to == from.name ? code.take_any(integer_roundings) : "";
  const std::string_view rounding =
      to.bits < from.bits ? code.require_any(roundings) : code.take_any(roundings);
  if (from == "bf16" && to == "f32" && !flushes && !saturates) {
    code.compute(vectorized([](u32 a) { return a << 16; }), {code.source(1)});
    return;
  }
  if (from == to.name && to_whole.empty() && !flushes && !saturates && !rectifies) {
    code.compute(copy_word, {code.source(1, from)});
    return;
  }
  // The first source goes to the upper half.
  for_each_element(code, to, [&](unsigned element) {
    slot value = as_double(code, to.packed ? 2 - element : 1, from, flushes);
    if (!to_whole.empty())
      value = round_to_whole(code, value, to_whole);
    if (saturates)
      value = saturate(code, value, false);
    if (rectifies)
      value = rectify(code, value);
    if (to == "f64")
      return code.compute(copy_word, {value});
    if (to != "f32")
      return from == "f64" ? keep_payload(code, narrow_half(code, value, to, rounding), value, to)
                           : narrow_half(code, value, to, rounding);
    value = code.compute(from == "f64" ? vectorized([](double a) { return float(a); })
                                       : vectorized([](double a) { return canonical(float(a)); }),
                         {value});
    round_last_step(code, rounding);
    return flushes ? flush(code, value, to) : value;
  });
}

void convert(decoder& code) {
  if (convert_for_matrices(code))
    return;
  const ptx::type to = code.take_type(targets);
  const ptx::type from = code.take_type(to.packed ? "f32" : sources);
  if (from.is_float())
    (to.is_float() ? between_floats : to_integer)(code, to, from);
  else
    (to.is_float() ? from_integer : between_integers)(code, to, from);
  code.finish_into(code.result());
}

} // namespace

handler extend(const ptx::type& from) {
  return with_any_integer(from, []<class T>(T) { return vectorized([](T a) { return a; }); });
}

void add_conversions(opcode_table& table) { table["cvt"] = convert; }

} // namespace kiln::emulator
