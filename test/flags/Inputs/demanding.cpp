// One program with much of what the host's flags change: maths, library code, calls through
// pointers, copies of memory, barriers and failures. Each result is compared with the host's.
#include "demanding.hpp"

namespace {

struct shape {
  virtual double area(double scale) const = 0;
};
struct square : shape {
  double area(double scale) const override { return scale * scale; }
};
struct circle : shape {
  double area(double scale) const override { return 3 * scale * scale; }
};

int half(int n) { return n / 2; }
int triple_plus_one(int n) { return 3 * n + 1; }
int collatz(int n) {
  static constexpr int (*steps[])(int) = {half, triple_plus_one};
  return n == 1 ? 0 : 1 + collatz(steps[n % 2](n));
}

struct sample {
  float weight;
  char tag[6];
  bool is_odd;
};

double compute(int i, sample given) {
  std::array<int, 5> digits = {i % 7, i % 3, 9 - i % 5, 4, i % 2};
  std::sort(digits.begin(), digits.end());
  char tag[8];
  std::memset(tag, 1, sizeof tag);
  std::memcpy(tag, given.tag, static_cast<std::size_t>(i % 6));

  const square first;
  const circle second;
  const shape& chosen = i % 3 != 0 ? static_cast<const shape&>(first) : second;
  const double x = 0.25 * i + given.weight;
  assert(x > 0);
#if __cpp_exceptions
  if (i > 1000)
    throw std::out_of_range("no sample " + std::to_string(i));
#endif
  return digits.at(i % 5) + tag[2] + chosen.area(x) + collatz(i % 9 + 1) + std::sqrt(x) +
         std::sin(static_cast<float>(x)) + std::floor(x) + std::fmax(x, 3.0) + given.is_odd;
}

} // namespace

[[kiln::kernel]] void reversed(sample given, kiln::view<double> out) {
  [[kiln::shared]] static double tile[32];
  const auto t = static_cast<int>(kiln::thread_idx().x);
  tile[t] = compute(static_cast<int>(kiln::grid()), given);
  kiln::syncthreads();
  out(kiln::grid()) = tile[31 - t];
}

extern "C" int run_demanding() {
  const sample given = {1.5F, "hello", true};
  auto out = kiln::zeros<double>(64);
  kiln::launch(reversed, {.grid = 2, .block = 32}, given, out);
  kiln::launch(from_header, kiln::over(64), out);
  kiln::parallel_for(64, [v = out.view()](kiln::index_t i) { v(i) *= 2; });
  const std::vector<double> results = kiln::to_host(out);
  for (int i = 0; i < 64; ++i)
    CHECK_NEAR(results[i], 2 * (compute(i ^ 31, given) + 1), 1e-3);
#if __cpp_exceptions
  kiln::launch(reversed, {.grid = 1, .block = 32}, sample{-99, "", false}, out);
  CHECK_THROWS(kiln::synchronize(), "demanding.cpp:", "x > 0");
#endif
  return 0;
}

#ifndef AS_LIBRARY
int main() { return run_demanding(); }
#endif
