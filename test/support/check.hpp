// Checks for whole-program tests, kept quick to compile. A failed check prints its values and the
// program goes on; it then exits with status 1, whatever `main` returns. For host code only.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <type_traits>

namespace check {

inline constexpr int most_reports = 20;

/// Counts a failure, and starts its report unless there have been too many.
inline bool fail(const char* file, int line, const char* text) {
  static int failures = 0;
  const int earlier = __atomic_fetch_add(&failures, 1, __ATOMIC_RELAXED);
  if (earlier == 0)
    std::atexit([] {
      std::fprintf(stderr, "failed checks: %d\n", failures);
      std::fflush(nullptr);
      std::_Exit(1);
    });
  if (earlier < most_reports)
    std::fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
  return earlier < most_reports;
}

template <class T>
inline constexpr bool is_text = std::is_convertible_v<T, const char*> && !std::is_null_pointer_v<T>;

template <class T>
void print(const T& value) {
  if constexpr (is_text<T>) {
    const char* const text = value;
    std::fprintf(stderr, "\"%s\"", text ? text : "(null)");
  } else if constexpr (std::is_pointer_v<T>) {
    std::fprintf(stderr, "%p", (const void*)value);
  } else if constexpr (std::is_unsigned_v<T>) {
    std::fprintf(stderr, "%llu", static_cast<unsigned long long>(value));
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    std::fprintf(stderr, "%lld", static_cast<long long>(value));
  } else if constexpr (requires { static_cast<double>(value); }) {
    std::fprintf(stderr, "%.17g", static_cast<double>(value));
  } else if constexpr (requires { value.substr(0, 0); }) {
    std::fprintf(stderr, "\"%.*s\"", static_cast<int>(value.size()), value.data());
  } else if constexpr (requires { value.begin() != value.end(); }) {
    int shown = 0;
    std::fputs("{", stderr);
    for (auto it = value.begin(); it != value.end() && shown < 32; ++it) {
      std::fputs(shown++ ? ", " : "", stderr);
      check::print(*it);
    }
    std::fputs(shown < 32 ? "}" : ", ...}", stderr);
  } else {
    std::fputs("bytes", stderr);
    for (std::size_t i = 0; i < sizeof(T); ++i)
      std::fprintf(stderr, " %02x", reinterpret_cast<const unsigned char*>(&value)[i]);
  }
}

template <class A, class B>
void compare(bool passed, const A& actual, const B& expected, const char* file, int line,
             const char* text) {
  if (passed || !fail(file, line, text))
    return;
  std::fputs("  actual:   ", stderr);
  check::print(actual);
  std::fputs("\n  expected: ", stderr);
  check::print(expected);
  std::fputs("\n", stderr);
}

/// Integers compare by value whatever their signedness, and C strings by content.
template <class A, class B>
bool equal(const A& a, const B& b) {
  if constexpr (std::is_integral_v<A> && std::is_integral_v<B>)
    return static_cast<__int128>(a) == static_cast<__int128>(b);
  else if constexpr (is_text<A> && is_text<B>)
    return std::strcmp(a, b) == 0;
  else
    return a == b;
}

template <class A, class B>
void expect_equal(const char* file, int line, const char* text, const A& actual,
                  const B& expected) {
  check::compare(check::equal(actual, expected), actual, expected, file, line, text);
}

template <class A, class B>
void expect_near(const char* file, int line, const char* text, const A& actual, const B& expected,
                 double tolerance) {
  const double a = static_cast<double>(actual);
  const double b = static_cast<double>(expected);
  compare(a == b || __builtin_fabs(a - b) <= tolerance, a, b, file, line, text);
}

#if __cpp_exceptions
template <class Action, class... Parts>
void expect_throw(const char* file, int line, const char* text, Action action, Parts... parts) {
  try {
    action();
  } catch (const std::exception& error) {
    (compare(std::strstr(error.what(), parts) != nullptr, error.what(), parts, file, line, text),
     ...);
    return;
  }
  if (fail(file, line, text))
    std::fputs("  nothing was thrown\n", stderr);
}
#endif

} // namespace check

#define CHECK(...) ((__VA_ARGS__) ? void() : void(::check::fail(__FILE__, __LINE__, #__VA_ARGS__)))

/// CHECK_EQ(actual, expected)
#define CHECK_EQ(...)                                                                              \
  ::check::expect_equal(__FILE__, __LINE__, "CHECK_EQ(" #__VA_ARGS__ ")", __VA_ARGS__)

/// CHECK_NEAR(actual, expected, absolute tolerance). A NaN fails.
#define CHECK_NEAR(...)                                                                            \
  ::check::expect_near(__FILE__, __LINE__, "CHECK_NEAR(" #__VA_ARGS__ ")", __VA_ARGS__)

/// CHECK_THROWS(expression, "text"...): the exception's message holds each text.
#define CHECK_THROWS(expression, ...)                                                              \
  ::check::expect_throw(                                                                           \
      __FILE__, __LINE__, "CHECK_THROWS(" #expression ")", [&] { (void)(expression); },            \
      __VA_ARGS__)
