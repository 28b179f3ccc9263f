// The arithmetic of the C library that neither an instruction nor libdevice has. Compiled for the
// host.

namespace {

template <class Integer>
struct Division {
  Integer quotient, remainder;
};

template <class Integer>
Division<Integer> divide(Integer a, Integer b) {
  return {a / b, a % b};
}

int clampExponent(long exponent) {
  constexpr long beyondAnyRange = 1 << 20;
  return static_cast<int>(__builtin_elementwise_max(
      -beyondAnyRange, __builtin_elementwise_min(exponent, beyondAnyRange)));
}

} // namespace

#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"

extern "C" {

int abs(int x) { return __builtin_elementwise_abs(x); }
long labs(long x) { return __builtin_elementwise_abs(x); }
long long llabs(long long x) { return __builtin_elementwise_abs(x); }
long imaxabs(long x) { return labs(x); }

int ffs(int x) { return __builtin_ffs(x); }
int ffsl(long x) { return __builtin_ffsl(x); }
int ffsll(long long x) { return __builtin_ffsll(x); }

struct DivisionOfInts : Division<int> {};
struct DivisionOfLongs : Division<long> {};
DivisionOfInts div(int a, int b) { return {divide(a, b)}; }
DivisionOfLongs ldiv(long a, long b) { return {divide(a, b)}; }
DivisionOfLongs lldiv(long a, long b) { return ldiv(a, b); }
DivisionOfLongs imaxdiv(long a, long b) { return ldiv(a, b); }

float scalblnf(float x, long n) { return __builtin_scalbnf(x, clampExponent(n)); }
double scalbln(double x, long n) { return __builtin_scalbn(x, clampExponent(n)); }

float nexttowardf(float x, long double to) {
  if (x < to || x > to)
    return __builtin_nextafterf(x, x < to ? __builtin_inff() : -__builtin_inff());
  return x == to ? static_cast<float>(to) : __builtin_nanf("");
}
double nexttoward(double x, long double to) {
  return __builtin_nextafter(x, static_cast<double>(to));
}

long double modfl(long double x, long double* whole) {
  *whole = __builtin_trunc(static_cast<double>(x));
  return __builtin_copysignl(__builtin_isinf(x) ? 0 : x - *whole, x);
}

float nanf(const char* /*payload*/) { return __builtin_nanf(""); }
double nan(const char* /*payload*/) { return __builtin_nan(""); }
}
