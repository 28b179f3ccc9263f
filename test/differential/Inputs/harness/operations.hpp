// What generated kernels are made of. Each operation is defined for all operands, and is written as
// a user would write it. They have internal linkage, so a reference shares no code with a kernel.
#pragma once

#include "types.hpp"

#include <algorithm>

namespace {

template <class To, class From>
constexpr To bit_cast(From value) {
  return __builtin_bit_cast(To, value);
}

// Integers.

template <class T>
T add(T a, T b) {
  return T(wrapping<T>(a) + wrapping<T>(b));
}
template <class T>
T sub(T a, T b) {
  return T(wrapping<T>(a) - wrapping<T>(b));
}
template <class T>
T mul(T a, T b) {
  return T(1U * wrapping<T>(a) * wrapping<T>(b));
}
template <class T>
T neg(T a) {
  return T(-wrapping<T>(a));
}
template <class T>
T magnitude(T a) {
  return a < 0 ? neg(a) : a;
}
template <class T>
T distance(T a, T b) {
  return a < b ? sub(b, a) : sub(a, b);
}
template <class T>
bool divides(T a, T b) {
  return b != 0 && !(is_signed<T> && a == lowest<T> && b == T(-1));
}
template <class T>
T quotient(T a, T b) {
  return divides(a, b) ? T(a / b) : a;
}
template <class T>
T modulo(T a, T b) {
  return divides(a, b) ? T(a % b) : a;
}
template <class T>
T add_or_zero(T a, T b) {
  return __builtin_add_overflow(a, b, &a) ? T(0) : a;
}
template <class T>
T mul_or_highest(T a, T b) {
  return __builtin_mul_overflow(a, b, &a) ? highest<T> : a;
}
template <class To, class From>
To saturate(From value) {
  return To(std::clamp(value, From(lowest<To>), From(highest<To>)));
}

template <class T, class Count>
T shl_or_zero(T a, Count count) {
  return unsigned_of<Count>(count) < bits<T> ? T(a << count) : T(0);
}
template <class T, class Count>
T shr_or_zero(T a, Count count) {
  return unsigned_of<Count>(count) < bits<T> ? T(a >> count) : T(0);
}
template <class T, class Count>
T shr_at_most(T a, Count count) {
  return T(a >> std::min<unsigned_of<Count>>(count, bits<T> - 1));
}
/// The upper half of `high` and `low` side by side, after a shift to the left.
template <class T>
T funnel(T high, T low, u32 count) {
  count %= bits<T>;
  return count == 0 ? high : T(T(high << count) | T(unsigned_of<T>(low) >> (bits<T> - count)));
}
template <class T>
T rotl(T a, u32 count) {
  return funnel(a, a, count);
}
template <class T>
T rotr(T a, u32 count) {
  return funnel(a, a, -count);
}
// The two halves of a rotation, which a compiler may take for one however they are joined.
template <class T>
T halves_added(T a, int count) {
  return add(T(a << count), T(unsigned_of<T>(a) >> (bits<T> - count) % bits<T>));
}
template <class T>
T halves_subtracted(T a, int count) {
  return sub(T(a << count), T(unsigned_of<T>(a) >> (bits<T> - count) % bits<T>));
}

// Floating types. As functions, these keep a product apart from a sum, which could be fused.

template <class T>
T times(T a, T b) {
  return T(a * b);
}
template <class T>
T times_plus(T a, T b, T c) {
  return T(a * b + c);
}

/// `value`, or a fixed NaN for one whose bits arithmetic left open.
template <class T>
T settle(T value) {
  const auto wide = computed<T>(value);
  if constexpr (sizeof(T) == 2)
    return __builtin_isnan(wide) ? bit_cast<T>(u16{0x7fff}) : value;
  else
    return __builtin_isnan(wide) ? T(__builtin_nan("5")) : value;
}

// Which of two zeros `fmin` gives is open, and so is what it makes of a signalling NaN.
template <class T>
T real_min(T a, T b) {
  return a == b ? a : kiln::fmin(settle(a), settle(b));
}
template <class T>
T real_max(T a, T b) {
  return a == b ? a : kiln::fmax(settle(a), settle(b));
}

// Any type.

template <class T>
T clamp(T value, T low, T high) {
  return std::min(std::max(value, low), high);
}
template <class T>
T if_above(T a, T b) {
  return a > b ? a : b;
}
template <class T>
T if_not_above(T a, T b) {
  return a <= b ? a : b;
}
/// Chooses an address, where `?:` on values chooses a value.
template <class T>
const T& either(bool condition, const T& a, const T& b) {
  return condition ? a : b; // NOLINT(bugprone-return-const-ref-from-parameter)
}

template <class T>
T value_or(const T* address, T otherwise) {
  return address ? *address : otherwise;
}
template <class T>
[[gnu::noinline]] T value_or_apart(const T* address, T otherwise) {
  return value_or(address, otherwise);
}

template <class T>
struct picker {
  virtual T one(T a, T /*b*/) const { return a; }
  virtual T other(T /*a*/, T b) const { return b; }
};
template <class T>
struct swapping_picker : picker<T> {
  T one(T /*a*/, T b) const override { return b; }
  T other(T a, T /*b*/) const override { return a; }
};
template <class T>
struct keeping_picker : picker<T> {
  explicit keeping_picker(T kept) : kept(kept) {}
  T other(T /*a*/, T /*b*/) const override { return kept; }
  T kept;
};
template <class T>
T pick_virtually(unsigned which, T a, T b) {
  const picker<T> plain;
  const swapping_picker<T> swapping;
  const keeping_picker<T> keeping(a);
  const picker<T>* const pickers[] = {&plain, &swapping, &keeping};
  return which % 2 ? pickers[which % 3]->one(a, b) : pickers[which % 3]->other(a, b);
}
template <class T>
T pick_by_pointer(unsigned which, T a, T b) {
  using function = T(T, T);
  function* const functions[] = {[](T first, T) { return first; }, [](T, T last) { return last; }};
  return functions[which % 2](a, b);
}

/// Whether the integer `To` holds the whole part of `value`.
template <class To, class From>
bool fits(From value) {
  constexpr int magnitude_bits = bits<To> - is_signed<To>;
  constexpr From limit =
      From(magnitude_bits == 128 && sizeof(From) == 4 ? __builtin_inf()
                                                      : 2.0 * f64(u128{1} << (magnitude_bits - 1)));
  return (is_signed<To> ? value >= -limit : value > -1) && value < limit;
}

/// A cast, except that a floating value which the integer cannot hold gives zero.
template <class To, class From>
To convert(From value) {
  if constexpr (real<From> && sizeof(From) == 2)
    return convert<To>(f32(value));
  else if constexpr (real<From> && !real<To> && !__is_same(To, bool))
    return fits<To>(value) ? To(value) : To(0);
  else if constexpr (class_half<To> && !kiln::detail::builtin_number<From>)
    return To(std::conditional_t<is_signed<From>, i128, u128>(value));
  else
    return To(value);
}

/// Like a GPU's own conversion: the nearest value that `To` holds, and zero for a NaN.
template <class To, class From>
To convert_nearest(From value) {
  const auto wide = computed<From>(value);
  return fits<To>(wide) ? To(wide) : wide < 0 ? lowest<To> : wide > 0 ? highest<To> : To(0);
}

// Vectors.

template <class T, int Count>
lanes<T, Count> each_min(lanes<T, Count> a, lanes<T, Count> b) {
  return b < a ? b : a;
}
template <class T, int Count>
lanes<T, Count> each_max(lanes<T, Count> a, lanes<T, Count> b) {
  return a < b ? b : a;
}
template <class T, int Count>
lanes<T, Count> with_lane(lanes<T, Count> vector, u32 lane, T value) {
  vector[lane % Count] = value;
  return vector;
}

} // namespace
