// `kiln::print`. The format is put together at compile time, and the user's text is always an
// argument of it, so one `printf` writes the whole line and a `%` stays text.
#pragma once

#include <kiln/detail/sequence.hpp>
#include <kiln/detail/tuple_like.hpp>
#include <kiln/thread.hpp>
#include <kiln/vec.hpp>

namespace kiln {

namespace detail {

/// What a GPU's `printf` takes.
inline constexpr int max_printed_values = 32;

template <int Size>
struct print_format {
  char text[Size] = {};

  constexpr print_format(const char (&literal)[Size]) : print_format(literal, "") {}
  constexpr print_format(const char* first, const char* second) {
    char* next = text;
    while (*first)
      *next++ = *first++;
    while (*second)
      *next++ = *second++;
  }
};

/// Part of a line. `apply(f)` calls `f` with the arguments of `Format`.
template <print_format Format, class Apply>
struct print_piece {
  Apply apply;
};

template <print_format Format, class... Values>
KILN_DETAIL_INLINE auto piece(Values... values) {
  const auto apply = [=](auto function) { return function(values...); };
  return print_piece<Format, decltype(apply)>{apply};
}

template <print_format First, class ApplyFirst, print_format Second, class ApplySecond>
KILN_DETAIL_INLINE auto operator+(print_piece<First, ApplyFirst> a,
                                  print_piece<Second, ApplySecond> b) {
  return a.apply([&](auto... left) {
    return b.apply([&](auto... right) {
      constexpr print_format<int{sizeof First.text + sizeof Second.text} - 1> both(First.text,
                                                                                   Second.text);
      return detail::piece<both>(left..., right...);
    });
  });
}

/// `printf` has no format for 128 bits.
struct decimal {
  char digits[41] = {};
  int first = 40;

  decimal(__uint128_t magnitude, bool is_negative) {
    for (; magnitude != 0 || first == 40; magnitude /= 10)
      digits[--first] = static_cast<char>('0' + magnitude % 10);
    if (is_negative)
      digits[--first] = '-';
  }
};

/// A GPU's `printf` cannot be told a string's length. A longer text is cut, and ends in "...".
struct terminated_text {
  static constexpr std::size_t most = 256;
  char text[most + 1] = {};

  terminated_text(const char* data, std::size_t size) {
    for (std::size_t i = 0; i < size && i < most; ++i)
      text[i] = size > most && i + 3 >= most ? '.' : data[i];
  }
};

template <class T>
KILN_DETAIL_INLINE auto printf_argument(const T& value) {
  if constexpr (std::is_same_v<T, decimal>)
    return value.digits + value.first;
  else if constexpr (std::is_same_v<T, terminated_text>)
    return +value.text;
  else
    return value;
}

template <class T>
auto printed(const T& value);

template <class First, class... Rest>
auto printed_tuple(const First& first, const Rest&... rest) {
  const auto opening = piece<"(">() + detail::printed(first);
  if constexpr (sizeof...(Rest) == 0)
    return opening + piece<",)">();
  else
    return (opening + ... + (piece<", ">() + detail::printed(rest))) + piece<")">();
}

template <class Tuple, int... Positions>
auto printed_members(const Tuple& tuple, sequence<Positions...> /*all*/) {
  return detail::printed_tuple(get<Positions>(tuple)...);
}

template <class T>
inline constexpr bool is_vec = false;
template <class T, int Count>
inline constexpr bool is_vec<vec<T, Count>> = true;

template <class T>
auto printed(const T& value) {
  if constexpr (std::is_same_v<T, bool>)
    return piece<"%s">(value ? "True" : "False");
  else if constexpr (std::is_same_v<T, char>)
    return piece<"%c">(int{value});
  else if constexpr (std::is_enum_v<T>)
    return detail::printed(+static_cast<std::underlying_type_t<T>>(value));
  else if constexpr (std::is_floating_point_v<T> || short_float<T>)
    return piece<"%f">(static_cast<double>(value));
  else if constexpr (builtin_number<T> && sizeof(T) > 8)
    return piece<"%s">(
        decimal(value < 1 ? -static_cast<__uint128_t>(value) : value, value < 1 && value));
  else if constexpr (std::is_signed_v<T>)
    return piece<"%lld">(static_cast<long long>(value));
  else if constexpr (std::is_unsigned_v<T>)
    return piece<"%llu">(static_cast<unsigned long long>(value));
  else if constexpr (std::is_null_pointer_v<T>)
    return piece<"None">();
  else if constexpr (std::is_convertible_v<const T&, const char*>)
    return piece<"%s">(static_cast<const char*>(value));
  else if constexpr (std::is_pointer_v<T>)
    return piece<"0x%llx">(reinterpret_cast<unsigned long long>(value));
  else if constexpr (requires { static_cast<const char*>(value.substr().data()); })
    return piece<"%s">(terminated_text(value.data(), value.size()));
  else if constexpr (requires { value.real() + value.imag(); })
    return piece<"(%f%+fj)">(static_cast<double>(value.real()), static_cast<double>(value.imag()));
  else if constexpr (std::is_same_v<T, dims> || std::is_same_v<T, index3>)
    return detail::printed_tuple(value.x, value.y, value.z);
  else if constexpr (std::is_same_v<T, index2>)
    return detail::printed_tuple(value.x, value.y);
  else if constexpr (is_vec<T>)
    return detail::spread(value,
                          [](auto... elements) { return detail::printed_tuple(elements...); });
  else if constexpr (tuple_like<T>)
    return detail::printed_members(value, make_sequence<tuple_length<T>>{});
  else {
    static_assert(never<T>, "kiln::print takes numbers, strings, pointers, dims, vectors and "
                            "tuples; print an array or a struct element by element");
    return piece<"">();
  }
}

template <print_format Format, class Apply>
void print_line(print_piece<Format, Apply> line) {
  line.apply([](const auto&... values) {
    static_assert(sizeof...(values) <= max_printed_values,
                  "one kiln::print takes at most 32 numbers and strings; split it in two");
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-security"
    __builtin_printf(Format.text, detail::printf_argument(values)...);
#pragma GCC diagnostic pop
  });
}

} // namespace detail

/// Writes the items to standard output as one line, with spaces between them. From a GPU, the line
/// appears when the host next waits for the kernel.
template <class First, class... Rest>
void print(const First& first, const Rest&... rest) {
  using detail::piece;
  detail::print_line((detail::printed(first) + ... + (piece<" ">() + detail::printed(rest))) +
                     piece<"\n">());
}
inline void print() { __builtin_printf("\n"); }

} // namespace kiln
