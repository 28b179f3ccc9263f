// The language's less usual corners give in a kernel what they give on the host.
// RUN: %kiln -O0 -Wno-vla-cxx-extension %s %link -o %t.O0 && %run %t.O0
// RUN: %kiln -O2 -Wno-vla-cxx-extension %s %link -o %t.O2 && %run %t.O2
#include "Inputs/same.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <coroutine>
#include <new>
#include <typeinfo>

struct shape {
  virtual ~shape() = default;
  virtual int area() const = 0;
};
struct named {
  virtual char initial() const { return '?'; }
};
struct square : named, shape {
  explicit square(int side) : side(side) {}
  int area() const override { return side * side; }
  char initial() const override { return 's'; }
  int side;
};
struct doubled : shape {
  explicit doubled(const shape* inner) : inner(inner) {}
  ~doubled() override { delete inner; }
  int area() const override { return 2 * inner->area(); }
  const shape* inner;
};

int ackermann(int m, int n) {
  return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}
int twice(int x) { return 2 * x; }
[[gnu::weak]] int negated(int x) { return -x; }
extern "C" int halved(int x) { return x / 2; }
extern "C" int halved_too(int) __attribute__((alias("halved")));

// Names that mean something else in PTX, and one that it cannot spell.
extern "C" [[gnu::noinline]] int WARP_SZ(int x) { return x + 9; }
extern "C" [[gnu::noinline]] int param0(int x) { return x * x; }
[[gnu::noinline]] int größe(int x) { return x ^ 6; }

class counter {
public:
  int total(int n) const { return sum(n, 2L * n, char(n)); }

private:
  template <class... Values>
  int sum(Values... values) const {
    struct weight {
      int value;
    };
    const weight local{3};
    return on_device(
        [=, ... copies = values](auto i) { return int((copies + ...)) * local.value + i; }, 2)[1];
  }
};

void calls() {
  same("unusual names", [](int n) { return WARP_SZ(n) + param0(n) + größe(n); });
  same("recursion", [](int n) { return ackermann(2, n / 4); });
  same("function pointers, aliases and weak functions", [](int n) {
    static constexpr int (*table[])(int) = {twice, negated, halved_too,
                                            [](int x) { return x + 1; }};
    float (*const maths[])(float) = {floorf, ceilf, roundf};
    return table[n % 4](n) + int(maths[n % 3](n * 0.3f));
  });
  same("virtual calls, new and delete", [](int n) {
    const shape* figure = new square(n);
    for (int i = 0; i < n % 4; ++i)
      figure = new doubled(figure);
    int (shape::* const measure)() const = &shape::area;
    const auto result = digest((figure->*measure)(), typeid(*figure) == typeid(square));
    delete figure;
    return result;
  });
  same("a pointer to free", [](int n) {
    void (*volatile release)(void*) = std::free;
    auto* volatile zeros = static_cast<int*>(std::calloc(n + 1, sizeof(int)));
    const int last = zeros[n];
    release(zeros);
    return last;
  });
  same("aligned and nothrow new", [](int n) {
    struct alignas(256) line {
      int value = 5;
    };
    line* volatile lines = new line[n + 1];
    int* volatile one = new (std::nothrow) int(n);
    const auto result = digest(reinterpret_cast<std::size_t>(lines) % 256, lines[n].value, *one);
    delete[] lines;
    delete one;
    return result;
  });
  CHECK_EQ(counter().total(5), 61);
}

struct generator {
  struct promise_type {
    generator get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { return value = next, std::suspend_always(); }
    void return_void() {}
    void unhandled_exception() {}
    int value;
  };
  std::coroutine_handle<promise_type> handle;
};
generator multiples(int of) {
  for (int i = 1; i <= of % 7; ++i)
    co_yield i* of;
}

int interpret(unsigned program) {
  static void* const operations[] = {&&stop, &&add, &&twice, &&add};
  int value = 0;
next:
  goto* operations[(program >>= 2) & 3];
add:
  ++value;
  goto next;
twice:
  value *= 2;
  goto next;
stop:
  return value;
}

void control() {
  same("coroutines", [](int n) {
    const generator values = multiples(n);
    int sum = 0;
    while (values.handle.resume(), !values.handle.done())
      sum += values.handle.promise().value;
    values.handle.destroy();
    return sum;
  });
  same("computed goto", [](int n) { return interpret(n * 2654435761u | 0x55554); });
  same("arrays of variable length, and alloca", [](int n) {
    int squares[n + 1];
    auto* bytes = static_cast<volatile char*>(__builtin_alloca(n + 1));
    for (int i = 0; i <= n; ++i)
      bytes[i] = char(squares[i] = i * i);
    return squares[n / 2] + bytes[n / 3];
  });
  same("assembly that is only a barrier", [](int n) {
    float x = n;
    long y = n;
    asm("" : "+g,x"(x));
    asm volatile("# a comment" : "+r"(n), "+r"(y) : : "memory");
    return digest(x, y, n);
  });
}

using u128 = unsigned __int128;

struct [[gnu::packed]] record {
  char tag;
  double value;
  unsigned low : 3, high : 21;
  int sign : 5;
};
constexpr record records[] = {{'a', 1.5, 5, 1000, -3}, {'b', -2.25, 2, 2000000, 7}};
constexpr auto squares = [] {
  std::array<short, cases> table{};
  for (int i = 0; i < cases; ++i)
    table[i] = short(i * i);
  return table;
}();

[[gnu::noinline]] long double scaled(const long double* values, int n, long double by) {
  return values[n % 3] * by;
}

void types() {
  same("__int128", [](int n) {
    const u128 big = (u128(0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9 | 1) >> 2 * n;
    const __int128 negative = -__int128(big / 2);
    const u128 tie = (u128(1) << 100) + (u128(1) << 47) + n % 2;
    return digest(big / (n + 3), big % (big / 5 + 1), (negative / 1000003) >> 40,
                  std::bit_cast<long>(double(big)), std::bit_cast<int>(float(negative)),
                  std::bit_cast<long>(double(tie)), u128(std::ldexp(1.37, 2 * n)) >> n,
                  __int128(std::ldexp(-1.37f, 2 * n - 3)) >> n);
  });
  same("_BitInt", [](int n) {
    struct {
      char tag;
      _BitInt(256) value;
    } wide[2] = {{'a', 3}, {'b', -5}};
    wide[n % 2].value <<= 3 * n;
    const unsigned _BitInt(24) odd = n * 1000003;
    return digest(wide[n % 2].value / 7 >> 2 * n, std::bit_cast<long>(double(wide[n % 2].value)),
                  odd * odd);
  });
  same("bit-fields, packed structs and constexpr tables", [](int n) {
    record copy[2] = {records[1], records[0]};
    copy[n % 2].high += n;
    copy[n % 2].value *= n;
    return digest(copy[n / 2 % 2].high, long(copy[0].value), copy[n % 2].sign, squares[n]);
  });
  same("vectors and _Float16", [](int n) {
    using ints = int __attribute__((vector_size(64)));
    using three = float __attribute__((ext_vector_type(3)));
    ints v = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    v = v * n / (v + 1);
    const three p = three{1, 2, 3}.zxy * float(n);
    return digest(v[n % 16], __builtin_reduce_max(v), p[n % 3], _Float16(n) * _Float16(0.5));
  });
  same(
      "long double temporaries",
      [](int n) {
        static constexpr long double table[] = {0.1L, -2.5L, 1e-310L};
        const long double local[] = {n * 0.25L, -1e300L / (n + 1), n * 1e-310L};
        long double whole = 0;
        const long double fraction = std::modf(n * 0.37L, &whole);
        return double(scaled(table, n, n) + std::erf(fraction) + std::pow(whole, 1.5L) +
                      scaled(local, n, n % 3 == 2 ? 1e308L : 1) + std::signbit(3.5L - n) +
                      std::lround(n * 0.7L + 0.01L));
      },
      1e-12);
}

int main() {
  calls();
  control();
  types();
}
