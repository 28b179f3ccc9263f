// Every conversion goes through one form that holds any scalar without loss.
#include "core/types/scalar.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

namespace kiln::core {
namespace {

static_assert(std::endian::native == std::endian::little);
__extension__ using uint128 = unsigned __int128;

/// Any scalar, without loss.
struct number {
  bool is_integer = false;
  bool is_negative = false;
  uint128 magnitude = 0;
  double real = 0;
  double imaginary = 0;
};

template <class T>
T load(const void* source, std::size_t bytes = sizeof(T)) {
  T value{};
  std::memcpy(&value, source, bytes);
  return value;
}

/// A floating format of 8 or 16 bits.
class short_format {
public:
  explicit short_format(type format)
      : fraction_bits_(fraction_bits_of(format.kind())), sign_(1 << (8 * format.size() - 1)),
        bias_((sign_ >> (fraction_bits_ + 1)) - 1),
        has_infinity_(format.kind() != type_kind::float8_e4m3),
        past_finite_(has_infinity_ ? (2 * bias_ + 1) << fraction_bits_ : sign_ - 1) {}

  double decode(std::uint16_t bits) const {
    const int body = bits & (sign_ - 1);
    const int exponent = std::max(body >> fraction_bits_, 1);
    const int significand = body - ((exponent - 1) << fraction_bits_);
    double value = std::ldexp(significand, exponent - bias_ - fraction_bits_);
    if (body >= past_finite_)
      value = has_infinity_ && body == past_finite_ ? INFINITY : NAN;
    return bits & sign_ ? -value : value;
  }

  /// Rounds once, to nearest even; going through `float` would round twice. What is too large
  /// becomes infinite, or else NaN.
  std::uint16_t encode(double value) const {
    int body = past_finite_;
    if (std::isnan(value)) {
      body |= 1 << (fraction_bits_ - 1);
    } else if (std::isfinite(value)) {
      const int exponent = value == 0 ? 1 : std::max(std::ilogb(value) + bias_, 1);
      const double significand = std::ldexp(std::fabs(value), fraction_bits_ + bias_ - exponent);
      // A carry out of the significand raises the exponent, as it should.
      body = std::min(((exponent - 1) << fraction_bits_) + static_cast<int>(std::rint(significand)),
                      past_finite_);
    }
    return static_cast<std::uint16_t>(body | (std::signbit(value) ? sign_ : 0));
  }

private:
  static int fraction_bits_of(type_kind kind) {
    switch (kind) {
    case type_kind::float8_e5m2:
      return 2;
    case type_kind::float8_e4m3:
      return 3;
    case type_kind::bfloat16:
      return 7;
    default:
      return 10;
    }
  }

  int fraction_bits_;
  int sign_;
  int bias_;
  bool has_infinity_;
  int past_finite_;
};

/// The number type that holds a value of `value`.
type representation(type value) {
  if (value.is_time())
    return type(type_kind::int64);
  return value.kind() == type_kind::enumeration ? value.element() : value;
}

type part_of(type complex) {
  return type(complex.kind() == type_kind::complex64 ? type_kind::float32 : type_kind::float64);
}

double load_floating(type from, const void* source) {
  switch (from.kind()) {
  case type_kind::float64:
    return load<double>(source);
  case type_kind::float32:
    return load<float>(source);
  default:
    return short_format(from).decode(load<std::uint16_t>(source, from.size()));
  }
}

/// Returns what was stored, after rounding.
double store_floating(type to, double value, void* target) {
  if (to.kind() == type_kind::float64) {
    std::memcpy(target, &value, sizeof value);
  } else if (to.kind() == type_kind::float32) {
    const auto narrow = static_cast<float>(value);
    std::memcpy(target, &narrow, sizeof narrow);
  } else {
    const std::uint16_t bits = short_format(to).encode(value);
    std::memcpy(target, &bits, to.size());
  }
  return load_floating(to, target);
}

number load_number(type from, const void* source) {
  if (from.is_floating())
    return {.real = load_floating(from, source)};
  if (from.is_complex())
    return {.real = load_floating(part_of(from), source),
            .imaginary =
                load_floating(part_of(from), static_cast<const char*>(source) + from.size() / 2)};
  const auto bits = load<uint128>(source, from.size());
  const uint128 sign = uint128{1} << (8 * from.size() - 1);
  const bool is_negative = from.is_signed_integer() && (bits & sign) != 0;
  return {true, is_negative, is_negative ? 2 * sign - bits : bits};
}

std::string show_floating(double value, bool is_narrow) {
  char text[32];
  char* end = is_narrow ? std::to_chars(text, std::end(text), static_cast<float>(value)).ptr
                        : std::to_chars(text, std::end(text), value).ptr;
  return {text, end};
}

std::string show(const number& value, type from) {
  if (!value.is_integer) {
    const bool is_narrow = from.alignment() < sizeof(double);
    const std::string real = show_floating(value.real, is_narrow);
    return from.is_complex() ? "(" + real + ", " + show_floating(value.imaginary, is_narrow) + ")"
                             : real;
  }
  std::string digits;
  for (uint128 rest = value.magnitude; rest != 0 || digits.empty(); rest /= 10)
    digits.insert(digits.begin(), static_cast<char>('0' + static_cast<int>(rest % 10)));
  return (value.is_negative ? "-" : "") + digits;
}

/// How a conversion ended; all but the first complete "VALUE ... TYPE".
using verdict = const char*;
constexpr verdict survived = nullptr;
constexpr verdict out_of_range = " is out of range for ";
constexpr verdict not_whole = " is not a whole number, so it does not fit ";
constexpr verdict inexact = " has no exact value in ";

constexpr double two_to_128 = 0x1p128;

verdict store_integer(number value, type to, void* target) {
  if (!value.is_integer) {
    if (std::trunc(value.real) != value.real)
      return not_whole;
    if (std::fabs(value.real) >= two_to_128)
      return out_of_range;
    value = {true, value.real < 0, static_cast<uint128>(std::fabs(value.real))};
  }
  const uint128 all_bits = ~uint128{0} >> (128 - 8 * to.size());
  uint128 limit = to.kind() == type_kind::boolean ? 1 : all_bits;
  if (to.is_signed_integer())
    limit = all_bits / 2 + (value.is_negative ? 1 : 0);
  else if (value.is_negative)
    limit = 0;
  if (value.magnitude > limit)
    return out_of_range;
  const uint128 bits = value.is_negative ? -value.magnitude : value.magnitude;
  std::memcpy(target, &bits, to.size());
  return survived;
}

verdict store_real(const number& value, type to, void* target) {
  const auto magnitude = static_cast<double>(value.magnitude);
  const double whole = value.is_negative ? -magnitude : magnitude;
  const double wanted = value.is_integer ? whole : value.real;
  const double stored = std::fabs(store_floating(to, wanted, target));
  if (!std::isfinite(stored) && std::fpclassify(stored) != std::fpclassify(wanted))
    return out_of_range;
  if (value.is_integer && (stored >= two_to_128 || static_cast<uint128>(stored) != value.magnitude))
    return inexact;
  return survived;
}

verdict store_number(const number& value, type to, void* target) {
  if (to.is_complex()) {
    const verdict real = store_real(value, part_of(to), target);
    return real ? real
                : store_real({.real = value.imaginary}, part_of(to),
                             static_cast<char*>(target) + to.size() / 2);
  }
  if (value.imaginary != 0)
    return inexact;
  return to.is_floating() ? store_real(value, to, target) : store_integer(value, to, target);
}

bool is_calendar_unit(time_unit unit) { return unit == time_unit::Y || unit == time_unit::M; }

/// Counts `value` in the unit `to`, by way of each unit between.
verdict rescale(number& value, time_unit from, time_unit to) {
  constexpr uint128 not_a_time = uint128{1} << 63;
  if (value.magnitude == not_a_time || from == time_unit::generic)
    return survived;
  for (auto unit = static_cast<std::size_t>(from); unit < static_cast<std::size_t>(to); ++unit) {
    value.magnitude *= ticks_of_next_unit[unit];
    if (value.magnitude >= not_a_time)
      return out_of_range;
  }
  for (auto unit = static_cast<std::size_t>(to); unit < static_cast<std::size_t>(from); ++unit) {
    if (value.magnitude % ticks_of_next_unit[unit] != 0)
      return inexact;
    value.magnitude /= ticks_of_next_unit[unit];
  }
  return survived;
}

} // namespace

bool can_convert_scalar(type from, type to) {
  if (!from.is_time() || !to.is_time())
    return representation(from).is_number() && representation(to).is_number();
  if (from.kind() != to.kind())
    return false;
  return from.unit() == time_unit::generic ||
         (to.unit() != time_unit::generic &&
          is_calendar_unit(from.unit()) == is_calendar_unit(to.unit()));
}

std::optional<failure> convert_scalar(type from, const void* source, type to, void* target) {
  if (!can_convert_scalar(from, to))
    return failure{"no value of " + from.spelling() + " can be converted to " + to.spelling()};
  const number given = load_number(representation(from), source);
  number value = given;
  verdict outcome =
      from.is_time() && to.is_time() ? rescale(value, from.unit(), to.unit()) : survived;
  if (outcome == survived)
    outcome = store_number(value, representation(to), target);
  if (outcome == survived)
    return std::nullopt;
  return failure{show(given, from) + outcome + to.spelling()};
}

} // namespace kiln::core
