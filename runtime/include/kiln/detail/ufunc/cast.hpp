// Reads and writes an element whose stored type is known only at run time. libkiln converts
// scalars with the same code.
#pragma once

#include <kiln/detail/ufunc/plan.hpp>
#include <kiln/half.hpp>

#define KILN_DETAIL_INLINE_LAMBDA __attribute__((always_inline))

namespace kiln::detail {

template <class T>
struct complex_parts {
  T real, imaginary;
};
struct time_count {
  std::int64_t count;
};

/// Calls `visit` with a null pointer to the type that stands for `code`.
template <class Visit>
KILN_DETAIL_INLINE constexpr void with_number(number_code code, Visit visit) {
#define KILN_DETAIL_NUMBER(CODE, ...)                                                              \
  case number_code::CODE:                                                                          \
    return visit(static_cast<__VA_ARGS__*>(nullptr))
  switch (code) {
    KILN_DETAIL_NUMBER(boolean, bool);
    KILN_DETAIL_NUMBER(int8, std::int8_t);
    KILN_DETAIL_NUMBER(int16, std::int16_t);
    KILN_DETAIL_NUMBER(int32, std::int32_t);
    KILN_DETAIL_NUMBER(int64, std::int64_t);
    KILN_DETAIL_NUMBER(uint8, std::uint8_t);
    KILN_DETAIL_NUMBER(uint16, std::uint16_t);
    KILN_DETAIL_NUMBER(uint32, std::uint32_t);
    KILN_DETAIL_NUMBER(uint64, std::uint64_t);
    KILN_DETAIL_NUMBER(float16, float16);
    KILN_DETAIL_NUMBER(bfloat16, bfloat16);
    KILN_DETAIL_NUMBER(float32, float);
    KILN_DETAIL_NUMBER(float64, double);
    KILN_DETAIL_NUMBER(complex64, complex_parts<float>);
    KILN_DETAIL_NUMBER(complex128, complex_parts<double>);
    KILN_DETAIL_NUMBER(time, time_count);
  case number_code::none:
    return;
  }
#undef KILN_DETAIL_NUMBER
}

/// NumPy's kinds in their order. No cast leads down it, so none is compiled.
template <class T>
inline constexpr int kind_rank = std::is_same_v<T, bool> ? 0
                                 : std::is_integral_v<T> ? 1
                                                         : 2;
template <class T>
inline constexpr int kind_rank<complex_parts<T>> = 3;
template <>
inline constexpr int kind_rank<time_count> = 4;

template <class From, class To>
inline constexpr bool is_castable =
    kind_rank<From> <= kind_rank<To> &&
    (kind_rank<To> < 4 || kind_rank<From> <= 1 || kind_rank<From> == 4);

constexpr std::int64_t divide_down(std::int64_t value, std::int64_t positive) noexcept {
  return value / positive - (value % positive < 0 ? 1 : 0);
}

// The Gregorian calendar repeats after 400 years. Here a year starts in March, so that a leap day
// is its last.
inline constexpr std::int64_t months_in_era = 4800;
inline constexpr std::int64_t days_in_era = 146097;

/// The first day of a month, both counted from 1970.
constexpr std::int64_t day_of_month(std::int64_t month) noexcept {
  constexpr std::int64_t months_to_march_2000 = 362;
  constexpr std::int64_t days_to_march_2000 = 11017;
  const std::int64_t era = divide_down(month - months_to_march_2000, months_in_era);
  const auto within = static_cast<int>(month - months_to_march_2000 - era * months_in_era);
  const int year = within / 12;
  return days_to_march_2000 + era * days_in_era +
         (year * 365 + year / 4 - year / 100 + (within % 12 * 153 + 2) / 5);
}

constexpr std::int64_t month_of_day(std::int64_t day) noexcept {
  const std::int64_t era = divide_down(day, days_in_era);
  // A month starts within a few days of where months of the mean length would put it.
  const std::int64_t near =
      era * months_in_era + (day - era * days_in_era) * months_in_era / days_in_era;
  return near + (day_of_month(near + 1) <= day ? 1 : day_of_month(near) > day ? -1 : 0);
}

/// Rounds down, and wraps on overflow, as NumPy does.
constexpr std::int64_t rescale_time(std::int64_t count, const plan_cast& cast) noexcept {
  const auto times = [](std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
  };
  if (count == INT64_MIN) // not a time
    return count;
  if (cast.months_before)
    count = day_of_month(times(count, cast.months_before));
  count = divide_down(times(count, cast.multiplier), cast.divisor);
  return cast.months_after ? divide_down(month_of_day(count), cast.months_after) : count;
}

template <class To, class From>
KILN_DETAIL_INLINE To cast_number(From value, [[maybe_unused]] const plan_cast& cast) noexcept {
  if constexpr (kind_rank<From> == 4)
    return {rescale_time(value.count, cast)};
  else if constexpr (kind_rank<To> == 4)
    return {static_cast<std::int64_t>(value)};
  else if constexpr (kind_rank<From> == 3)
    return {static_cast<decltype(To::real)>(value.real),
            static_cast<decltype(To::real)>(value.imaginary)};
  else if constexpr (kind_rank<To> == 3)
    return {static_cast<decltype(To::real)>(value), 0};
  else
    return static_cast<To>(value);
}

/// The element at `at`, whose type is `cast.stored`.
template <class T>
KILN_DETAIL_INLINE T read_number(const void* at, const plan_cast& cast) noexcept {
  T value{};
  with_number(cast.stored, [&]<class Stored>(Stored* /*tag*/) KILN_DETAIL_INLINE_LAMBDA {
    if constexpr (std::is_same_v<Stored, bool>) // NumPy takes any byte but zero as true
      value = detail::cast_number<T>(*static_cast<const unsigned char*>(at) != 0, cast);
    else if constexpr (is_castable<Stored, T>)
      value = detail::cast_number<T>(*static_cast<const Stored*>(at), cast);
  });
  return value;
}

template <class T>
KILN_DETAIL_INLINE void write_number(T value, void* at, const plan_cast& cast) noexcept {
  with_number(cast.stored, [&]<class Stored>(Stored* /*tag*/) KILN_DETAIL_INLINE_LAMBDA {
    if constexpr (is_castable<T, Stored>)
      *static_cast<Stored*>(at) = detail::cast_number<Stored>(value, cast);
  });
}

} // namespace kiln::detail
